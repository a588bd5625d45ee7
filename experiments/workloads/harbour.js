// Generators and exceptions: a discrete-event simulation of a harbour. Each ship is a coroutine that waits for
// berths and cranes; one that waits too long is interrupted by an exception and sails on.
"use strict";

class GaveUp extends Error {}

class Simulation {
  constructor() {
    this.now = 0;
    this.agenda = new Map();
  }

  after(minutes, action) {
    const due = this.agenda.get(this.now + minutes);
    if (due === undefined) this.agenda.set(this.now + minutes, [action]);
    else due.push(action);
  }

  // A process yields either minutes to sleep or a request for a resource.
  resume(process, error) {
    const { done, value } = error === undefined ? process.next() : process.throw(error);
    if (done) return;
    if (typeof value === "number") this.after(value, () => this.resume(process));
    else value.resource.enqueue(process, value.patience);
  }

  run() {
    for (; this.agenda.size > 0; this.now++) {
      const due = this.agenda.get(this.now);
      if (due === undefined) continue;
      for (const action of due) action();
      this.agenda.delete(this.now);
    }
  }
}

class Resource {
  constructor(simulation, free) {
    this.simulation = simulation;
    this.free = free;
    this.waiting = [];
  }

  enqueue(process, patience) {
    this.waiting.push(process);
    if (patience === 0) return;
    this.simulation.after(patience, () => {
      const place = this.waiting.indexOf(process);
      if (place < 0) return;
      this.waiting.splice(place, 1);
      this.simulation.resume(process, new GaveUp("no berth"));
    });
  }

  *use(patience, work) {
    if (this.free > 0) this.free--;
    else yield { resource: this, patience };
    try {
      return yield* work;
    } finally {
      const next = this.waiting.shift();
      if (next === undefined) this.free++;
      else this.simulation.after(0, () => this.simulation.resume(next));
    }
  }
}

function* lift(containers) {
  for (let lifted = 0; lifted < containers; lifted += 8) yield 1;
  return containers;
}

function* unload(holds, cranes) {
  let landed = 0;
  yield 2;
  for (const containers of holds) landed += yield* cranes.use(0, lift(containers));
  return landed;
}

function* ship(number, port) {
  const holds = [10 + (number % 23), 5 + ((number * 7) % 31), 8 + ((number * 13) % 17)];
  try {
    const landed = yield* port.berths.use(6 + (number % 9), unload(holds, port.cranes));
    port.landed += landed;
  } catch (error) {
    if (!(error instanceof GaveUp)) throw error;
    port.lost++;
  }
}

function* arrivals(simulation, port, ships) {
  for (let number = 0; number < ships; number++) {
    simulation.resume(ship(number, port));
    yield (number * number) % 7;
  }
}

class Benchmark {
  runIteration() {
    const simulation = new Simulation();
    const port = { berths: new Resource(simulation, 6), cranes: new Resource(simulation, 4), landed: 0, lost: 0 };
    simulation.resume(arrivals(simulation, port, 700));
    simulation.run();
    const outcome = `${port.landed} landed, ${port.lost} lost, ${simulation.now} minutes`;
    if (outcome !== "37779 landed, 40 lost, 1416 minutes") throw new Error(`the simulation ended with ${outcome}`);
    return outcome;
  }
}
