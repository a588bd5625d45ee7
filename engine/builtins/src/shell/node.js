// The parts of Node's own modules that benchmarks commonly use. Gives a function from a module's name to its exports.
(function (host, global) {
  "use strict";
  const { process, performance } = global;

  const fs = {
    existsSync: host.exists,
    readFileSync(file, options) {
      const encoding = typeof options === "string" ? options : options?.encoding;
      if (/^utf-?8$/i.test(encoding)) return host.read(file);
      if (encoding) throw new Error(`The encoding ${encoding} is not supported`);
      // There is no Buffer, so these are plain bytes that can also give their text.
      const toString = (encoding = "utf8") => fs.readFileSync(file, encoding);
      return Object.defineProperty(new Uint8Array(host.read(file, "binary")), "toString", { value: toString });
    },
  };

  const withoutLastSlash = (file) => file.replace(/(?<=[^/])\/+$/, "");
  const path = {
    sep: "/",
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
    extname: (file) => /(?<=[^.].*)\.[^.]*$/.exec(path.basename(file))?.[0] ?? "",
  };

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
  });

  const util = { format: host.format, inspect: host.inspect };
  const modules = { __proto__: null, assert, fs, path, process, util, perf_hooks: { performance } };
  return (name) => modules[name.replace(/^node:/, "")];
});
