// structuredClone, without `transfer`.
(function (host, global) {
  "use strict";
  const errors = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
  const refusal = (value) => Object.assign(new Error(`${String(value)} could not be cloned.`), { name: "DataCloneError" });
  const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

  /** The copy of an object, without the members that may lead back to it. */
  function shell(value, kind, copies) {
    if (ArrayBuffer.isView(value)) return new global[kind](clone(value.buffer, copies), value.byteOffset, value.length ?? value.byteLength);
    switch (kind) {
      case "Array": return new Array(value.length);
      case "Map": case "Set": return new global[kind]();
      case "Date": case "RegExp": return new global[kind](value);
      case "Boolean": case "Number": case "String": case "BigInt": return Object(value.valueOf());
      case "ArrayBuffer": return value.slice();
      case "Error": return Object.defineProperty(new (errors[value.name] ?? Error)(value.message), "stack", { value: value.stack, writable: true, configurable: true });
      case "Promise": case "Symbol": case "WeakMap": case "WeakSet": case "WeakRef": throw refusal(kind);
      default: return {};
    }
  }

  function clone(value, copies) {
    if (typeof value === "function" || typeof value === "symbol") throw refusal(value);
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = kindOf(value), copy = shell(value, kind, copies);
    copies.set(value, copy);
    if (kind === "Map") value.forEach((item, key) => copy.set(clone(key, copies), clone(item, copies)));
    else if (kind === "Set") value.forEach((item) => copy.add(clone(item, copies)));
    else if (kind === "Array" || Object.getPrototypeOf(copy) === Object.prototype) {
      for (const key of Object.keys(value)) {
        const item = clone(value[key], copies);
        if (key !== "__proto__") copy[key] = item;
        else Object.defineProperty(copy, key, { value: item, writable: true, enumerable: true, configurable: true });
      }
    }
    return copy;
  }

  return { structuredClone: (value) => clone(value, new Map()) };
});
