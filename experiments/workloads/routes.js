// Arrays: plans a delivery round on a road map. Dijkstra's algorithm with a binary heap gives the distances between
// the stops, and dynamic programming over subsets gives the shortest round.
"use strict";

const FAR = 1000000;

class Queue {
  constructor() {
    this.costs = [];
    this.places = [];
  }

  put(slot, cost, place) {
    this.costs[slot] = cost;
    this.places[slot] = place;
  }

  push(cost, place) {
    let slot = this.costs.push(cost) - 1;
    this.places.push(place);
    for (let parent = (slot - 1) >> 1; slot > 0 && this.costs[parent] > cost; parent = (slot - 1) >> 1) {
      this.put(slot, this.costs[parent], this.places[parent]);
      slot = parent;
    }
    this.put(slot, cost, place);
  }

  pop() {
    const { costs, places } = this;
    const nearest = places[0];
    const cost = costs.pop();
    const place = places.pop();
    if (costs.length === 0) return nearest;
    let slot = 0;
    for (let child = 1; child < costs.length; child = 2 * slot + 1) {
      if (child + 1 < costs.length && costs[child + 1] < costs[child]) child++;
      if (costs[child] >= cost) break;
      this.put(slot, costs[child], places[child]);
      slot = child;
    }
    this.put(slot, cost, place);
    return nearest;
  }
}

// For each crossing of a square town, a flat list of neighbour and minutes.
function buildRoads(side) {
  const roads = Array.from({ length: side * side }, () => []);
  const connect = (from, to) => {
    const minutes = 1 + ((from * from + 7 * to) % 23);
    roads[from].push(to, minutes);
    roads[to].push(from, minutes);
  };
  for (let place = 0; place < roads.length; place++) {
    if (place % side > 0) connect(place, place - 1);
    if (place >= side) connect(place, place - side);
  }
  return roads;
}

function distancesFrom(roads, start) {
  const distances = new Array(roads.length).fill(FAR);
  const queue = new Queue();
  distances[start] = 0;
  queue.push(0, start);
  while (queue.costs.length > 0) {
    const cost = queue.costs[0];
    const place = queue.pop();
    if (cost > distances[place]) continue;
    const exits = roads[place];
    for (let i = 0; i < exits.length; i += 2) {
      const total = cost + exits[i + 1];
      if (total >= distances[exits[i]]) continue;
      distances[exits[i]] = total;
      queue.push(total, exits[i]);
    }
  }
  return distances;
}

function shortestRound(between) {
  const stops = between.length;
  const best = [];
  for (let visited = 0; visited < 1 << stops; visited++) best.push(new Array(stops).fill(FAR));
  best[1][0] = 0;
  for (let visited = 1; visited < best.length; visited += 2) {
    for (let last = 0; last < stops; last++) {
      const cost = best[visited][last];
      if (cost === FAR) continue;
      for (let next = 0; next < stops; next++) {
        if (visited & (1 << next)) continue;
        const row = best[visited | (1 << next)];
        row[next] = Math.min(row[next], cost + between[last][next]);
      }
    }
  }
  return Math.min(...best[best.length - 1].map((cost, last) => cost + between[last][0]));
}

class Benchmark {
  constructor() {
    this.roads = buildRoads(20);
    this.stops = [0, 37, 95, 142, 188, 231, 279, 326, 399];
  }

  runIteration() {
    const between = this.stops.map((from) => {
      const distances = distancesFrom(this.roads, from);
      return this.stops.map((to) => distances[to]);
    });
    const minutes = shortestRound(between);
    if (minutes !== 758) throw new Error(`the round takes ${minutes} minutes`);
    return minutes;
  }
}
