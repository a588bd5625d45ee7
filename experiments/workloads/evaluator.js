// Objects and dispatch: a tree-walking interpreter for a small imperative language, running three programs.
"use strict";

class Constant {
  constructor(value) { this.value = value; }
  evaluate() { return this.value; }
}

class Local {
  constructor(slot) { this.slot = slot; }
  evaluate(frame) { return frame.slots[this.slot]; }
}

class Assign {
  constructor(local, value) { this.slot = local.slot; this.value = value; }
  evaluate(frame) { return (frame.slots[this.slot] = this.value.evaluate(frame)); }
}

class Binary {
  constructor(left, right) { this.left = left; this.right = right; }
  evaluate(frame) { return this.combine(this.left.evaluate(frame), this.right.evaluate(frame)); }
}
class Add extends Binary { combine(a, b) { return a + b; } }
class Subtract extends Binary { combine(a, b) { return a - b; } }
class Multiply extends Binary { combine(a, b) { return a * b; } }
class Divide extends Binary { combine(a, b) { return (a / b) | 0; } }
class Remainder extends Binary { combine(a, b) { return a % b; } }
class Less extends Binary { combine(a, b) { return a < b ? 1 : 0; } }

class If {
  constructor(test, then, otherwise) { this.test = test; this.then = then; this.otherwise = otherwise; }
  evaluate(frame) { return (this.test.evaluate(frame) !== 0 ? this.then : this.otherwise).evaluate(frame); }
}

class While {
  constructor(test, body) { this.test = test; this.body = body; }
  evaluate(frame) {
    while (this.test.evaluate(frame) !== 0) this.body.evaluate(frame);
    return 0;
  }
}

class Block {
  constructor(statements) { this.statements = statements; }
  evaluate(frame) {
    let last = 0;
    for (let i = 0; i < this.statements.length; i++) last = this.statements[i].evaluate(frame);
    return last;
  }
}

class Frame {
  constructor(size) {
    this.slots = [];
    for (let i = 0; i < size; i++) this.slots.push(0);
  }
}

class Call {
  constructor(callee, operands) { this.callee = callee; this.operands = operands; }
  evaluate(frame) {
    const inner = new Frame(this.callee.locals.length);
    for (let i = 0; i < this.operands.length; i++) inner.slots[i] = this.operands[i].evaluate(frame);
    return this.callee.body.evaluate(inner);
  }
}

const OPERATORS = { "+": Add, "-": Subtract, "*": Multiply, "/": Divide, "%": Remainder, "<": Less };

// Each procedure lists its locals, parameters first, and then its body in prefix notation.
const PROGRAM = {
  ackermann: [["m", "n"],
    ["if", "m",
      ["ackermann", ["-", "m", 1], ["if", "n", ["ackermann", "m", ["-", "n", 1]], 1]],
      ["+", "n", 1]]],
  gcd: [["a", "b"], ["if", "b", ["gcd", "b", ["%", "a", "b"]], "a"]],
  totient: [["n", "k", "count"],
    ["do",
      ["while", ["<", "k", "n"],
        ["do", ["set", "k", ["+", "k", 1]], ["set", "count", ["+", "count", ["<", ["gcd", "n", "k"], 2]]]]],
      "count"]],
  collatz: [["n", "steps"],
    ["do",
      ["while", ["<", 1, "n"],
        ["do",
          ["set", "n", ["if", ["%", "n", 2], ["+", ["*", "n", 3], 1], ["/", "n", 2]]],
          ["set", "steps", ["+", "steps", 1]]]],
      "steps"]],
  main: [["limit", "total"],
    ["do",
      ["while", "limit",
        ["do",
          ["set", "total", ["+", "total", ["*", ["collatz", "limit"], ["totient", "limit"]]]],
          ["set", "limit", ["-", "limit", 1]]]],
      ["+", "total", ["ackermann", 2, 20]]]],
};

function build(form, locals, procedures) {
  if (typeof form === "number") return new Constant(form);
  if (typeof form === "string") return new Local(locals.indexOf(form));
  const [head, ...rest] = form;
  const parts = rest.map((part) => build(part, locals, procedures));
  switch (head) {
    case "do": return new Block(parts);
    case "if": return new If(...parts);
    case "set": return new Assign(...parts);
    case "while": return new While(...parts);
    default: return head in OPERATORS ? new OPERATORS[head](...parts) : new Call(procedures[head], parts);
  }
}

class Benchmark {
  constructor() {
    const procedures = {};
    for (const name in PROGRAM) procedures[name] = { locals: PROGRAM[name][0], body: null };
    for (const name in PROGRAM) procedures[name].body = build(PROGRAM[name][1], PROGRAM[name][0], procedures);
    this.entry = new Call(procedures.main, [new Constant(60)]);
  }

  runIteration() {
    const total = this.entry.evaluate(new Frame(0));
    if (total !== 37920) throw new Error(`the programs computed ${total}`);
    return total;
  }
}
