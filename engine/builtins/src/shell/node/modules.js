// The parts of Node's own modules that benchmarks commonly use. Gives their exports by name.
(function (host, global) {
  "use strict";
  const { process, performance } = global;

  const withoutLastSlash = (file) => file.replace(/(?<=[^/])\/+$/, "");
  const path = {
    sep: "/",
    delimiter: ":",
    isAbsolute: (file) => file.startsWith("/"),
    normalize(file) {
      const parts = [], root = path.isAbsolute(file) ? "/" : "";
      for (const part of file.split("/")) {
        if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
        else if (part !== "" && part !== "." && !(part === ".." && root)) parts.push(part);
      }
      const normal = root + parts.join("/") || ".";
      return file.endsWith("/") && normal !== "/" ? normal + "/" : normal;
    },
    join: (...parts) => path.normalize(parts.filter((part) => part !== "").join("/")),
    resolve: (...parts) =>
      withoutLastSlash(parts.reduce((base, part) => path.join(path.isAbsolute(part) ? "" : base, part), process.cwd())),
    dirname: (file) => withoutLastSlash(file).replace(/\/?[^/]*$/, "") || (path.isAbsolute(file) ? "/" : "."),
    basename(file, suffix) {
      const name = withoutLastSlash(file).split("/").pop();
      return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
    },
    relative(from, to) {
      const [start, end] = [from, to].map((file) => path.resolve(file).split("/").filter(Boolean));
      while (start.length > 0 && start[0] === end[0]) start.shift(), end.shift();
      return start.fill("..").concat(end).join("/");
    },
    extname: (file) => /(?<=[^.].*)\.[^.]*$/.exec(path.basename(file))?.[0] ?? "",
  };

  path.posix = path;

  const url = {
    fileURLToPath: (address) => decodeURIComponent(`${address}`.replace(/^file:\/\//, "")),
    pathToFileURL(file) {
      const href = `file://${encodeURI(path.resolve(file)).replace(/[?#]/g, encodeURIComponent)}`;
      return { href, toString: () => href };
    },
  };

  /** Whether two values have the same prototypes, members and contents all the way down. */
  function isDeepStrictEqual(a, b, open = new Map()) {
    if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return Object.is(a, b);
    if (a === b || open.get(a) === b) return true;
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    open.set(a, b);
    const same = (x, y) => isDeepStrictEqual(x, y, open), keys = Object.keys(a);
    if (a instanceof Map || a instanceof Set) {
      const unmatched = [...b.entries()];
      const take = (at) => at >= 0 && unmatched.splice(at, 1);
      if (a.size !== b.size || !a.entries().every((entry) => take(unmatched.findIndex((other) => same(entry, other))))) return false;
    }
    const essence = (x) => (Array.isArray(x) ? x.length : x instanceof RegExp || x instanceof Error ? `${x}` : typeof x.valueOf?.() === "object" || x.valueOf?.());
    const isEqual = Object.is(essence(a), essence(b)) && keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
    open.delete(a);
    return isEqual;
  }

  class AssertionError extends Error {}
  AssertionError.prototype.name = "AssertionError";
  function assert(holds, message = "The expression is falsy") {
    if (holds) return;
    if (typeof message === "string") throw new AssertionError(message);
    throw message instanceof Error ? message : new TypeError("An assertion's message must be a string or an Error");
  }
  const comparison = (relation, test) => (actual, expected, message) =>
    void (test(actual, expected) || assert(false, message ?? `Expected ${host.inspect(actual)} ${relation} ${host.inspect(expected)}`));
  Object.assign(assert, {
    AssertionError,
    ok: assert,
    fail: (message = "Failed") => assert(false, message),
    equal: comparison("==", (a, b) => a == b || Object.is(a, b)),
    notEqual: comparison("!=", (a, b) => a != b && !Object.is(a, b)),
    strictEqual: comparison("===", Object.is),
    notStrictEqual: comparison("!==", (a, b) => !Object.is(a, b)),
    deepStrictEqual: comparison("to be deeply equal to", isDeepStrictEqual),
    notDeepStrictEqual: comparison("not to be deeply equal to", (a, b) => !isDeepStrictEqual(a, b)),
  });
  const strictComparisons = { equal: assert.strictEqual, notEqual: assert.notStrictEqual, deepEqual: assert.deepStrictEqual, notDeepEqual: assert.notDeepStrictEqual };

  host.inspect.custom = Symbol.for("nodejs.util.inspect.custom");
  const util = {
    format: host.format,
    inspect: host.inspect,
    isDeepStrictEqual: (a, b) => isDeepStrictEqual(a, b),
    deprecate: (callee) => callee,
    inherits(child, parent) {
      child.super_ = parent;
      Object.setPrototypeOf(child.prototype, parent.prototype);
    },
    promisify: (callee) => function (...args) {
      return new Promise((resolve, reject) => callee.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value))));
    },
    get TextDecoder() { return host.load("bytes").TextDecoder; },
    get TextEncoder() { return host.load("bytes").TextEncoder; },
  };

  // Other contexts would need other realms.
  const vm = {
    runInThisContext: (code) => (0, eval)(code),
    Script: class Script {
      #code;
      constructor(code) { this.#code = code; }
      runInThisContext() { return vm.runInThisContext(this.#code); }
    },
  };

  const timerPromises = {
    setTimeout: (delay, value) => new Promise((resolve) => setTimeout(resolve, delay, value)),
    setImmediate: (value) => new Promise((resolve) => setImmediate(resolve, value)),
  };

  let buffer;
  return {
    __proto__: null, assert, path, process, url, util, vm,
    "assert/strict": Object.assign(assert.bind(), assert, strictComparisons),
    get buffer() { return (buffer ??= { Buffer: host.load("bytes").Buffer }); },
    get events() { return host.load("events").EventEmitter; },
    get fs() { return host.load("system").fs; },
    get "fs/promises"() { return this.fs.promises; },
    get os() { return host.load("system").os; },
    get readline() { return host.load("system").readline; },
    module: { createRequire: (file) => host.requireIn(path.dirname(file.toString().startsWith("file:") ? url.fileURLToPath(file) : file)) },
    perf_hooks: { performance },
    "timers/promises": timerPromises,
    // Output has no colours, so nothing is told of a terminal.
    tty: { isatty: () => false },
  };
});
