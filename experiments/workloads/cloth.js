// Floats in objects: a cloth falls onto a ball, by Verlet integration with distance constraints.
// It uses only arithmetic and square roots, which every engine rounds alike.
"use strict";

class Vector {
  constructor(x, y, z) { this.x = x; this.y = y; this.z = z; }
  plus(other) { return new Vector(this.x + other.x, this.y + other.y, this.z + other.z); }
  minus(other) { return new Vector(this.x - other.x, this.y - other.y, this.z - other.z); }
  times(factor) { return new Vector(this.x * factor, this.y * factor, this.z * factor); }
  length() { return Math.sqrt(this.x * this.x + this.y * this.y + this.z * this.z); }
  move(direction, distance) {
    this.x += direction.x * distance;
    this.y += direction.y * distance;
    this.z += direction.z * distance;
  }
}

class Particle {
  constructor(position, pinned) {
    this.position = position;
    this.previous = position.times(1);
    this.weight = pinned ? 0 : 0.5;
  }

  advance(acceleration, seconds) {
    if (this.weight === 0) return;
    const drift = this.position.minus(this.previous).times(0.99);
    this.previous = this.position;
    this.position = this.position.plus(drift).plus(acceleration.times(seconds * seconds));
  }

  leave(ball) {
    const outward = this.position.minus(ball.centre);
    const distance = outward.length();
    if (distance < ball.radius) this.position.move(outward, (ball.radius - distance) / distance);
  }
}

class Thread {
  constructor(from, to) {
    this.from = from;
    this.to = to;
    this.rest = to.position.minus(from.position).length();
  }

  relax() {
    const span = this.to.position.minus(this.from.position);
    const stretch = 1 - this.rest / span.length();
    this.from.position.move(span, stretch * this.from.weight);
    this.to.position.move(span, -stretch * this.to.weight);
  }
}

class Cloth {
  constructor(side) {
    this.particles = [];
    this.threads = [];
    for (let row = 0; row < side; row++) {
      for (let column = 0; column < side; column++) {
        const position = new Vector((column + 0.5) / side, 1.01, (row + 0.5) / side);
        const particle = new Particle(position, row === 0 && column % 3 === 0);
        const index = this.particles.push(particle) - 1;
        if (column > 0) this.threads.push(new Thread(this.particles[index - 1], particle));
        if (row > 0) this.threads.push(new Thread(this.particles[index - side], particle));
        if (row > 0 && column > 0) this.threads.push(new Thread(this.particles[index - side - 1], particle));
      }
    }
  }

  step(force, ball) {
    for (const particle of this.particles) particle.advance(force, 1 / 30);
    for (let pass = 0; pass < 3; pass++) {
      for (const thread of this.threads) thread.relax();
    }
    for (const particle of this.particles) particle.leave(ball);
  }
}

class Benchmark {
  runIteration() {
    const cloth = new Cloth(10);
    const ball = { centre: new Vector(0.45, 0.6, 0.55), radius: 0.3 };
    for (let frame = 0; frame < 14; frame++) cloth.step(new Vector(0.3 * (frame % 5), -9.81, 0.1), ball);
    const sum = cloth.particles.reduce((total, particle) => total + particle.position.length(), 0);
    if (sum !== 101.10842375411562) throw new Error(`the particles' distances add up to ${sum}`);
    return sum;
  }
}
