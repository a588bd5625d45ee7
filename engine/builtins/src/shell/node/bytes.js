// Conversions between text and bytes: Buffer, TextEncoder, TextDecoder, atob and btoa.
(function (host) {
  "use strict";
  const bytesOf = (view) => (ArrayBuffer.isView(view) ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array(view));
  const unitsOf = (Type, text) => new Type(text.length).map((_, i) => text.charCodeAt(i));
  function textOf(units) {
    let text = "";
    for (let i = 0; i < units.length; i += 8192) text += String.fromCharCode.apply(null, units.subarray(i, i + 8192));
    return text;
  }

  // Each is a function to bytes and one back. Like Node's, they skip what they cannot read.
  const utf8 = [(text) => new Uint8Array(host.toUtf8(text)), (bytes) => host.fromUtf8(bytes)];
  const latin1 = [(text) => unitsOf(Uint8Array, text), textOf];
  const utf16 = [(text) => bytesOf(unitsOf(Uint16Array, text)), (bytes) => textOf(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1))];
  function fromBase64(text) {
    const digits = text.replaceAll("-", "+").replaceAll("_", "/").replace(/=[^]*|[^+/a-z0-9]/gi, "");
    return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  }
  const encodings = {
    __proto__: null, utf8, latin1, binary: latin1, utf16le: utf16, ucs2: utf16,
    ascii: [latin1[0], (bytes) => textOf(bytes.map((byte) => byte & 127))],
    hex: [(text) => Uint8Array.fromHex(/^(?:[\da-f]{2})*/i.exec(text)[0]), (bytes) => bytes.toHex()],
    base64: [fromBase64, (bytes) => bytes.toBase64()],
    base64url: [fromBase64, (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true })],
  };
  const findEncoding = (name) => encodings[`${name}`.toLowerCase().replace("-", "")];
  function encoding(name) {
    const found = findEncoding(name ?? "utf8");
    if (!found) throw new TypeError(`Unknown encoding: ${name}`);
    return found;
  }
  const toBytes = (value, name) => (typeof value === "string" ? encoding(name)[0](value) : value);

  class Bytes extends Uint8Array {
    toString(name, start, end) { return encoding(name)[1](this.subarray(start, end)); }
    toJSON() { return { type: "Buffer", data: [...this] }; }
    slice(start, end) { return this.subarray(start, end); }
    equals(other) { return this.compare(other) === 0; }
    compare(other) {
      const at = this.findIndex((byte, i) => byte !== other[i]);
      return Math.sign(at < 0 || at >= other.length ? this.length - other.length : this[at] - other[at]);
    }
    copy(target, offset = 0, start, end) {
      const part = this.subarray(start, end).subarray(0, Math.max(target.length - offset, 0));
      if (part.length > 0) target.set(part, offset);
      return part.length;
    }
    write(text, ...rest) {
      const name = typeof rest.at(-1) === "string" ? rest.pop() : undefined;
      return Buffer.from(text, name).copy(this, rest[0], 0, rest[1]);
    }
    fill(value, ...rest) {
      if (typeof value !== "string" && !ArrayBuffer.isView(value)) return super.fill(value, ...rest);
      const pattern = toBytes(value, typeof rest.at(-1) === "string" ? rest.pop() : undefined), part = this.subarray(...rest);
      for (let i = 0; i < part.length; i++) part[i] = pattern[i % pattern.length];
      return this;
    }
    indexOf(value, start, name) {
      return typeof value === "number" ? super.indexOf(value, start) : textOf(this).indexOf(textOf(toBytes(value, name)), start < 0 ? this.length + start : start);
    }
    includes(...query) { return this.indexOf(...query) >= 0; }
  }
  const types = { Int8: "Int8", UInt8: "Uint8", Int16: "Int16", UInt16: "Uint16", Int32: "Int32", UInt32: "Uint32", BigInt64: "BigInt64", BigUInt64: "BigUint64", Float: "Float32", Double: "Float64" };
  const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const [name, type] of Object.entries(types)) {
    const { [`get${type}`]: get, [`set${type}`]: set } = DataView.prototype, size = parseInt(type.replace(/\D+/, "")) / 8;
    for (const order of size === 1 ? [""] : ["LE", "BE"]) {
      Bytes.prototype[`read${name}${order}`] = function (offset = 0) { return get.call(viewOf(this), offset, order === "LE"); };
      Bytes.prototype[`write${name}${order}`] = function (value, offset = 0) { return set.call(viewOf(this), offset, value, order === "LE"), offset + size; };
    }
  }

  // A function, because old code calls it without `new`.
  function Buffer(value, ...rest) {
    return typeof value === "string" ? new Bytes(toBytes(value, rest[0]).buffer) : new Bytes(value?.type === "Buffer" ? value.data : value, ...rest);
  }
  Buffer.prototype = Bytes.prototype;
  Object.defineProperty(Bytes.prototype, "constructor", { value: Buffer });
  Object.defineProperty(Buffer, Symbol.species, { value: Bytes });
  Object.assign(Buffer, {
    from: (value, ...rest) => Buffer(value, ...rest),
    alloc: (size, fill, name = "utf8") => (typeof fill === "string" ? new Bytes(size).fill(fill, name) : new Bytes(size).fill(fill)),
    allocUnsafe: (size) => new Bytes(size),
    allocUnsafeSlow: (size) => new Bytes(size),
    byteLength: (value, name) => toBytes(value, name).byteLength,
    compare: (a, b) => Bytes.prototype.compare.call(a, b),
    isBuffer: (value) => value instanceof Bytes,
    isEncoding: (name) => findEncoding(name) !== undefined,
    concat(parts, length = parts.reduce((sum, part) => sum + part.length, 0)) {
      const whole = new Bytes(length);
      parts.reduce((offset, part) => offset + Bytes.prototype.copy.call(part, whole, offset), 0);
      return whole;
    },
  });

  /** How many of the last bytes start a UTF-8 sequence that is not complete. */
  function unfinished(bytes) {
    for (let count = 1; count <= Math.min(3, bytes.length); count++) {
      const byte = bytes[bytes.length - count];
      if (byte >> 6 !== 2) return Math.clz32(~byte << 24) > count ? count : 0;
    }
    return 0;
  }

  class TextEncoder {
    get encoding() { return "utf-8"; }
    encode(text = "") { return utf8[0](text); }
    encodeInto(text, target) {
      let bytes = this.encode(text).subarray(0, target.length);
      bytes = bytes.subarray(0, bytes.length - unfinished(bytes));
      target.set(bytes);
      return { read: host.fromUtf8(bytes).length, written: bytes.length };
    }
  }

  class TextDecoder {
    #held = new Uint8Array();
    #isAtStart = true;
    constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
      if (findEncoding(label) !== utf8) throw new RangeError(`The "${label}" encoding is not supported`);
      Object.assign(this, { encoding: "utf-8", fatal, ignoreBOM });
    }
    decode(input = [], { stream = false } = {}) {
      const bytes = this.#held.length ? Buffer.concat([this.#held, bytesOf(input)]) : bytesOf(input);
      const end = bytes.length - (stream ? unfinished(bytes) : 0), dropsMark = this.#isAtStart && !this.ignoreBOM;
      this.#held = bytes.slice(end);
      this.#isAtStart = !stream || (this.#isAtStart && end === 0);
      const text = host.fromUtf8(bytes.subarray(0, end), this.fatal);
      return dropsMark && text[0] === "\ufeff" ? text.slice(1) : text;
    }
  }

  const invalidCharacter = () => Object.assign(new Error("Invalid character"), { name: "InvalidCharacterError" });
  function atob(text) {
    try {
      return textOf(Uint8Array.fromBase64(`${text}`));
    } catch {
      throw invalidCharacter();
    }
  }
  function btoa(text) {
    if (/[^\0-\xff]/.test(text)) throw invalidCharacter();
    return latin1[0](`${text}`).toBase64();
  }

  return { Buffer, TextDecoder, TextEncoder, atob, btoa };
});
