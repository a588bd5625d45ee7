// A large, flat program: like a schema compiler, it generates three functions for each of 400 kinds of record.
// An iteration calls each of them only twice, so little code gets hot and compile time is hard to earn back.
"use strict";

// For each type of field: an example, and the source that checks, upgrades and prices a field of that type.
const FIELD_TYPES = [
  {
    example: (n) => n % 120,
    check: (field, n) => `typeof ${field} !== "number" || ${field} < 0 || ${field} > ${90 + (n % 40)}`,
    upgrade: (field, n) => `(${field} + ${n % 7}) % 128`,
    price: (field, n) => `${field} * ${1 + (n % 5)}`,
  },
  {
    example: (n) => "item-" + n,
    check: (field, n) => `typeof ${field} !== "string" || ${field}.length > ${8 + (n % 6)}`,
    upgrade: (field, n) => `${field}.length < ${9 + (n % 3)} ? ${field} + "x" : ${field}`,
    price: (field, n) => `${field}.charCodeAt(${n % 6})`,
  },
  {
    example: (n) => n % 3 === 0,
    check: (field) => `${field} !== true && ${field} !== false`,
    upgrade: (field, n) => (n % 2 ? `!${field}` : field),
    price: (field, n) => `(${field} ? ${n % 50} : 1)`,
  },
  {
    example: (n) => (n % 1000) / 8 + 0.0625,
    check: (field, n) => `!(${field} >= ${n % 4} && ${field} < 1000)`,
    upgrade: (field, n) => `${field} * 1.25 + ${n % 10}`,
    price: (field) => `Math.floor(${field})`,
  },
  {
    example: (n) => [n % 10, n % 7, n % 3],
    check: (field, n) => `!Array.isArray(${field}) || ${field}[0] === ${n % 30}`,
    upgrade: (field, n) => `[${field}[2], ${field}[${n % 2}], ${field}.length]`,
    price: (field) => `${field}[0] + ${field}[1]`,
  },
  {
    example: (n) => (n % 4 === 0 ? null : { id: n % 256, rank: n % 5 }),
    check: (field, n) => `${field} !== null && ${field}.rank > ${3 + (n % 3)}`,
    upgrade: (field, n) => `${field} || { id: ${n % 99}, rank: 0 }`,
    price: (field, n) => `(${field}.id >> ${n % 3})`,
  },
];

const FIELD_NAMES = ["amount", "owner", "status", "region", "limit", "label", "parent", "size", "code", "due", "tags"];

function compileKind(kind) {
  const fields = [];
  for (let i = 0; i < 5 + (kind % 6); i++) {
    const n = (kind * 7919 + i * i * 104729 + kind * i * 31) % 10007;
    const name = FIELD_NAMES[(kind + i) % FIELD_NAMES.length] + (n % 9);
    fields.push({ n, name, type: FIELD_TYPES[n % FIELD_TYPES.length] });
  }
  const each = (write) => fields.map(({ n, name, type }) => write(type, `record.${name}`, n, name)).join("\n");
  const source = `
    function check${kind}(record, faults) {
      ${each((type, field, n, name) => `if (${type.check(field, n)}) faults.push("${name}");`)}
    }
    function upgrade${kind}(record) {
      return { ${each((type, field, n, name) => `${name}: ${type.upgrade(field, n)},`)} };
    }
    function price${kind}(record) {
      let total = ${kind};
      ${each((type, field, n) => `total += ${type.price(field, n)};`)}
      return total;
    }
    return { check: check${kind}, upgrade: upgrade${kind}, price: price${kind} };`;
  const records = [1, 2].map((variety) => {
    const record = {};
    for (const { n, name, type } of fields) record[name] = type.example(n * variety + kind);
    return record;
  });
  return { codec: new Function(source)(), records };
}

class Benchmark {
  constructor() {
    this.kinds = Array.from({ length: 400 }, (_, kind) => compileKind(kind));
  }

  runIteration() {
    const faults = [];
    let total = 0;
    for (const { codec, records } of this.kinds) {
      for (const record of records) {
        codec.check(record, faults);
        total += codec.price(codec.upgrade(record));
      }
    }
    const outcome = `${total} with ${faults.length} faults`;
    if (outcome !== "587941 with 422 faults") throw new Error(`the records came to ${outcome}`);
    return outcome;
  }
}
