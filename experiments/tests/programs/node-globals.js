// The globals that libraries expect of Node, and the modules that go with them.
function show(work) {
  try {
    console.log(JSON.stringify(work(), (_, value) => (typeof value === "bigint" ? `${value}n` : value)));
  } catch (error) {
    console.log(error.name);
  }
}
const text = "aé€😀";
for (const name of ["utf8", "latin1", "ascii", "utf16le", "hex", "base64", "base64url", "nonsense"]) {
  show(() => Buffer.from(text).toString(name));
  show(() => [...Buffer.from("4a6F-_8=", name)]);
}
const buffer = Buffer.alloc(12, "ab");
show(() => [buffer.writeUInt16BE(258), buffer.writeDoubleLE(1.5, 2), buffer.write("xyz", 10), buffer.readInt32LE(0), buffer.readBigUInt64BE(2), buffer]);
show(() => [Buffer.concat([buffer.slice(10), Buffer.from([1])]), buffer.indexOf("xy"), Buffer.byteLength(text), Buffer.isBuffer(buffer.subarray(1))]);
show(() => [["a", "ab"], ["b", "ab"], ["ab", "ab"], ["ab", "a"]].map(([a, b]) => Buffer.compare(Buffer.from(a), Buffer.from(b))));

const bytes = new TextEncoder().encode(`\ufeff${text}\ud800`), decoder = new TextDecoder();
show(() => [...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })));
show(() => [0, 2, 3, 9, 10].map((room) => new TextEncoder().encodeInto(text, new Uint8Array(room))));
for (const fatal of [false, true]) show(() => new TextDecoder("utf8", { fatal }).decode(Uint8Array.of(97, 255).buffer));
for (const input of ["é\0", "€", "YQ", "Y Q = =", "Y"]) show(() => btoa(input)), show(() => atob(input));

const { isDeepStrictEqual } = require("util");
const original = { list: [1, , { when: new Date(5) }], map: new Map([[{}, new Set([/a/g])]]), floats: Float32Array.of(1.5), error: new RangeError("r") };
original.self = original;
const copy = structuredClone(original);
show(() => [isDeepStrictEqual(original, copy), copy.self === copy, copy.floats.buffer === original.floats.buffer]);
for (const change of [(c) => c.list[2].when.setTime(6), (c) => (c.list[1] = undefined), (c) => c.map.clear(), (c) => c.floats[0]++]) {
  const changed = structuredClone(original);
  change(changed);
  show(() => isDeepStrictEqual(original, changed));
}
show(() => structuredClone({ method() {} }));

const emitter = new (class extends require("events") {})(), heard = [];
emitter.once("a", (x) => heard.push(`once ${x}`)).on("a", (x) => heard.push(x));
show(() => [emitter.emit("a", 1), emitter.emit("a", 2), emitter.emit("b"), emitter.listenerCount("a"), heard]);
show(() => [["/a/b", "/a/c/d"], ["/a", "/a"], ["/", "/x"]].map((pair) => require("path").relative(...pair)));
process.nextTick(console.log, "tick", 1);
