// Files, standard input and facts about the machine: `fs`, `os`, `readline`, and the rarer members of `process`.
(function (host, global) {
  "use strict";
  const { process } = global, { EventEmitter } = host.load("events");
  const bytes = () => host.load("bytes");
  const encodingOf = (options) => (typeof options === "string" ? options : options?.encoding);
  const toBytes = (data, options) => (typeof data === "string" ? bytes().Buffer.from(data, encodingOf(options)) : data);
  const STANDARD_FILES = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];
  const pathOf = (file) => (typeof file === "number" ? STANDARD_FILES[file] : file);

  function write(file, data, appends) {
    const stream = [null, process.stdout, process.stderr][STANDARD_FILES.indexOf(pathOf(file))];
    if (stream) stream.write(data);
    else host.write(file, data, appends);
    return data.length;
  }

  class Stats {
    #kind;
    constructor(kind, members) {
      this.#kind = kind;
      Object.assign(this, members);
    }
    isFile() { return this.#kind === "file"; }
    isDirectory() { return this.#kind === "folder"; }
    isSymbolicLink() { return this.#kind === "link"; }
  }
  const stat = (followsLinks) => (file, options) => {
    if (options?.throwIfNoEntry === false && !host.exists(file)) return undefined;
    const [kind, size, mtimeMs] = host.stat(file, followsLinks);
    return new Stats(kind, { size, mtimeMs, mtime: new Date(mtimeMs) });
  };

  const fs = {
    existsSync: host.exists,
    realpathSync: host.realPath,
    statSync: stat(true),
    lstatSync: stat(false),
    readFileSync(file, options) {
      const contents = host.read(pathOf(file)), encoding = encodingOf(options);
      if (/^utf-?8$/i.test(encoding)) return host.fromUtf8(new Uint8Array(contents));
      return encoding ? bytes().Buffer.from(contents).toString(encoding) : bytes().Buffer.from(contents);
    },
    readdirSync(folder, options) {
      const names = host.list(folder).sort();
      return options?.withFileTypes ? names.map((name) => new Stats(host.stat(`${folder}/${name}`, false)[0], { name })) : names;
    },
    mkdirSync: (folder, options) => host.makeFolder(folder, options?.recursive),
    writeFileSync: (file, data, options) => void write(file, toBytes(data, options), false),
    appendFileSync: (file, data, options) => void write(file, toBytes(data, options), true),
    writeSync(descriptor, data, start = 0, length = Infinity) {
      if (descriptor !== 1 && descriptor !== 2) throw new RangeError("fs.writeSync only writes to 1 (stdout) and 2 (stderr)");
      return write(descriptor, typeof data === "string" ? toBytes(data) : data.subarray(start, start + length));
    },
    promises: {},
  };
  for (const name of ["realpath", "stat", "lstat", "readFile", "readdir", "mkdir", "writeFile", "appendFile"]) {
    const start = (fs.promises[name] = async (...args) => fs[`${name}Sync`](...args));
    fs[name] = (...args) => {
      const done = args.pop();
      start(...args).then((result) => done(null, result), done);
    };
  }

  /** Once something listens, all of standard input arrives as one chunk. */
  class Input extends EventEmitter {
    fd = 0;
    #encoding;
    #isStarted = false;
    setEncoding(encoding) { return (this.#encoding = encoding), this; }
    on(name, listener) { return super.on(name, listener), name === "data" ? this.resume() : this; }
    resume() {
      if (this.#isStarted) return this;
      this.#isStarted = true;
      setImmediate(() => {
        const chunk = fs.readFileSync(0, this.#encoding);
        if (chunk.length > 0) this.emit("data", chunk);
        this.emit("end");
        this.emit("close");
      });
      return this;
    }
    [Symbol.asyncIterator]() { return collect(this, "data", "end"); }
  }

  /** The values of an event, once the event `last` has come. */
  async function* collect(emitter, name, last) {
    const values = [];
    await EventEmitter.once(emitter.on(name, (value) => values.push(value)), last);
    yield* values;
  }

  class Lines extends EventEmitter {
    #isClosed = false;
    constructor(input) {
      super();
      let text = "";
      input.on("data", (chunk) => (text += chunk)).on("end", () => {
        const lines = text.split(/\r\n?|\n/);
        if (lines.at(-1) === "") lines.pop();
        for (const line of lines) if (!this.#isClosed) this.emit("line", line);
        this.close();
      });
    }
    close() {
      if (!this.#isClosed) (this.#isClosed = true), this.emit("close");
    }
    [Symbol.asyncIterator]() { return collect(this, "line", "close"); }
  }

  const readProc = (file) => fs.readFileSync(`/proc/${file}`, "utf8");
  const bytesIn = (file, field) => 1024 * readProc(file).match(`${field}:\\s*(\\d+)`)[1];
  const os = {
    EOL: "\n",
    platform: () => process.platform,
    arch: () => process.arch,
    type: () => readProc("sys/kernel/ostype").trim(),
    release: () => readProc("sys/kernel/osrelease").trim(),
    endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] ? "LE" : "BE"),
    availableParallelism: host.cores,
    cpus: () => Array.from(readProc("cpuinfo").matchAll(/^model name\s*: (.*)/gm), ([, model]) => ({ model })),
    totalmem: () => bytesIn("meminfo", "MemTotal"),
    freemem: () => bytesIn("meminfo", "MemAvailable"),
    homedir: () => process.env.HOME,
    tmpdir: () => process.env.TMPDIR ?? "/tmp",
  };

  function memoryUsage() {
    const heapUsed = host.heapBytes();
    return { rss: memoryUsage.rss(), heapTotal: heapUsed, heapUsed, external: 0, arrayBuffers: 0 };
  }
  memoryUsage.rss = () => bytesIn("self/status", "VmRSS");

  function cpuUsage(earlier = { user: 0, system: 0 }) {
    const MICROSECONDS_PER_TICK = 1e4, [user, system] = readProc("self/stat").split(") ").at(-1).split(" ").slice(11);
    return { user: user * MICROSECONDS_PER_TICK - earlier.user, system: system * MICROSECONDS_PER_TICK - earlier.system };
  }

  const { on, once, off, emit, listeners, removeListener } = EventEmitter.prototype;
  return {
    fs, os, memoryUsage, cpuUsage, on, once, off, emit, listeners, removeListener,
    readline: { createInterface: (options) => new Lines(options.input ?? options) },
    stdin: new Input(),
    emitWarning: (warning) => console.error(`Warning: ${warning?.message ?? warning}`),
  };
});
