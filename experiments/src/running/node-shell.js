// Makes Node a plain shell: the files run as scripts in one global scope, with print, read and load.
(async () => {
  const { readFileSync, writeSync } = require("fs");
  const { pathToFileURL } = require("url");
  const { runInThisContext } = require("vm");
  // Traced from here on, so that Node's own start-up is left out.
  if (process.execArgv.includes("--redirect-code-traces")) require("v8").setFlagsFromString("--trace-opt");
  for (const name of ["require", "module", "exports"]) delete globalThis[name];
  globalThis.print = (...values) => void process.stdout.write(values.map(String).join(" ") + "\n");
  globalThis.read = (path) => readFileSync(path, "utf8");
  globalThis.load = (path) => runInThisContext(read(path), { filename: path, displayErrors: false });
  try {
    for (const path of process.argv.slice(1)) {
      if (path.endsWith(".mjs")) await import(pathToFileURL(path));
      else load(path);
      await new Promise(setImmediate);
    }
  } catch (error) {
    writeSync(2, `${error?.stack ?? error}\n`);
    process.exit(1);
  }
})();
