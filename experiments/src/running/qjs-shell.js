// Makes QuickJS run several files as scripts in one global scope, with read and load.
(async () => {
  globalThis.read = std.loadFile;
  globalThis.load = std.loadScript;
  try {
    for (const path of scriptArgs) {
      if (path.endsWith(".mjs")) await import(path);
      else load(path);
      await os.sleepAsync(0);
    }
  } catch (error) {
    std.err.puts(`${error}\n${error?.stack ?? ""}`);
    std.exit(1);
  }
})();
