// Closures: parser combinators read spreadsheet formulas and compile them to closures, which are then evaluated.
// A parser takes the input, and returns a value or FAILED.
"use strict";

const FAILED = {};

const satisfy = (accepts) => (input) =>
  input.at < input.text.length && accepts(input.text.charCodeAt(input.at)) ? input.text.charCodeAt(input.at++) : FAILED;
const range = (low, high) => satisfy((code) => code >= low && code <= high);
const symbol = (text) => range(text.charCodeAt(0), text.charCodeAt(0));
const lazy = (get) => (input) => get()(input);

const map = (parser, convert) => (input) => {
  const value = parser(input);
  return value === FAILED ? FAILED : convert(value);
};

const pair = (first, second, combine) => (input) => {
  const start = input.at;
  const left = first(input);
  const right = left === FAILED ? FAILED : second(input);
  if (right !== FAILED) return combine(left, right);
  input.at = start;
  return FAILED;
};

const choice = (...parsers) =>
  parsers.reduce((first, second) => (input) => {
    const value = first(input);
    return value === FAILED ? second(input) : value;
  });

const fold = (first, next, combine) => (input) => {
  let total = first(input);
  if (total === FAILED) return FAILED;
  for (let value = next(input); value !== FAILED; value = next(input)) total = combine(total, value);
  return total;
};

const after = (prefix, parser) => pair(prefix, parser, (_, value) => value);
const bracketed = (parser) => pair(after(symbol("("), parser), symbol(")"), (value) => value);

const infix = (operand, operators) => {
  const tails = Object.keys(operators).map((sign) =>
    map(after(symbol(sign), operand), (right) => (left) => operators[sign](left, right)));
  return fold(operand, choice(...tails), (left, tail) => tail(left));
};

const digit = map(range(48, 57), (code) => code - 48);
const number = map(fold(digit, digit, (total, next) => total * 10 + next), (value) => () => value);
const column = map(range(65, 72), (code) => (row) => row[code - 65]);
const inner = lazy(() => formula);
const list = fold(map(inner, (first) => [first]), after(symbol(","), inner), (all, next) => [...all, next]);
const aggregate = (sign, combine) =>
  map(after(symbol(sign), bracketed(list)), (terms) => (row) => terms.map((term) => term(row)).reduce(combine));
const atom = choice(
  number,
  column,
  bracketed(inner),
  aggregate(">", (a, b) => Math.max(a, b)),
  aggregate("<", (a, b) => Math.min(a, b)),
);
const product = infix(atom, { "*": (left, right) => (row) => (left(row) * right(row)) % 1009 });
const formula = infix(product, {
  "+": (left, right) => (row) => left(row) + right(row),
  "-": (left, right) => (row) => Math.abs(left(row) - right(row)),
});

class Benchmark {
  constructor() {
    let seed = 7;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const write = (depth) => {
      if (depth === 0) return below(2) ? String(below(500)) : "ABCDEFGH"[below(8)];
      const [left, right] = [write(depth - 1), write(below(depth))];
      const forms = [`${left}+${right}`, `(${left}-${right})`, `${left}*${right}`];
      return [...forms, `>(${left},${right})`, `<(${left},${right},99)`][below(5)];
    };
    this.formulas = Array.from({ length: 70 }, () => write(5));
    this.rows = Array.from({ length: 16 }, () => Array.from({ length: 8 }, () => below(100)));
  }

  runIteration() {
    let total = 0;
    this.formulas.forEach((text) => {
      const input = { text, at: 0 };
      const compiled = formula(input);
      if (input.at !== text.length) throw new Error(`${text} was read only up to ${input.at}`);
      total += this.rows.map(compiled).filter((value) => value % 3 !== 0).reduce((sum, value) => sum + value, 0);
    });
    if (total !== 372064) throw new Error(`the formulas add up to ${total}`);
    return total;
  }
}
