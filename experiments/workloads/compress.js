// Integers and bits: LZ77 with hash chains and gamma codes packs a buffer, unpacks it, and checks its CRC-32.
"use strict";

const WINDOW_BITS = 11;
const WINDOW = 1 << WINDOW_BITS;
const SHORTEST_MATCH = 3;

const CRC_TABLE = new Int32Array(256);
for (let byte = 0; byte < 256; byte++) {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  CRC_TABLE[byte] = crc;
}

function crc32(bytes, length) {
  let crc = -1;
  for (let i = 0; i < length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}

class BitStream {
  constructor(bytes) {
    this.bytes = bytes;
    this.offset = 0;
    this.buffer = 0;
    this.held = 0;
  }

  write(value, bits) {
    this.buffer |= value << this.held;
    for (this.held += bits; this.held >= 8; this.held -= 8) {
      this.bytes[this.offset++] = this.buffer;
      this.buffer >>>= 8;
    }
  }

  read(bits) {
    for (; this.held < bits; this.held += 8) this.buffer |= this.bytes[this.offset++] << this.held;
    const value = this.buffer & ((1 << bits) - 1);
    this.buffer >>>= bits;
    this.held -= bits;
    return value;
  }

  writeGamma(value) {
    const bits = 31 - Math.clz32(value);
    this.write(1 << bits, bits + 1);
    this.write(value ^ (1 << bits), bits);
  }

  readGamma() {
    let bits = 0;
    while (this.read(1) === 0) bits++;
    return (1 << bits) | this.read(bits);
  }
}

function hashAt(input, at) {
  return Math.imul(input[at] | (input[at + 1] << 8) | (input[at + 2] << 16), 0x9e3779b1) >>> 22;
}

function pack(input) {
  const output = new BitStream(new Uint8Array(input.length * 2));
  const latest = new Int32Array(1024).fill(-WINDOW);
  const earlier = new Int32Array(WINDOW);
  const lastHashable = input.length - SHORTEST_MATCH;
  for (let at = 0; at < input.length;) {
    let best = 1;
    let distance = 0;
    let candidate = at <= lastHashable ? latest[hashAt(input, at)] : -WINDOW;
    for (let tries = 0; tries < 8 && at - candidate < WINDOW; tries++) {
      let length = 0;
      while (at + length < input.length && input[candidate + length] === input[at + length]) length++;
      if (length >= SHORTEST_MATCH && length > best) {
        best = length;
        distance = at - candidate;
      }
      candidate = earlier[candidate & (WINDOW - 1)];
    }
    if (distance === 0) {
      output.write(input[at] << 1, 9);
    } else {
      output.write((distance << 1) | 1, WINDOW_BITS + 1);
      output.writeGamma(best - SHORTEST_MATCH + 1);
    }
    for (const end = at + best; at < end; at++) {
      if (at > lastHashable) continue;
      const hash = hashAt(input, at);
      earlier[at & (WINDOW - 1)] = latest[hash];
      latest[hash] = at;
    }
  }
  output.write(0, 7);
  return output;
}

function unpack(bytes, length) {
  const input = new BitStream(bytes);
  const output = new Uint8Array(length);
  for (let at = 0; at < length;) {
    if (input.read(1) === 0) {
      output[at++] = input.read(8);
      continue;
    }
    const distance = input.read(WINDOW_BITS);
    for (const end = at + input.readGamma() + SHORTEST_MATCH - 1; at < end; at++) output[at] = output[at - distance];
  }
  return output;
}

class Benchmark {
  // The input is phrases from a small alphabet, with noise between them.
  constructor() {
    this.input = new Uint8Array(12000);
    let state = 0x2545f491;
    for (let at = 0; at < this.input.length;) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      const phrase = (state >>> 8) % 90;
      const end = Math.min(at + 2 + (phrase % 9), this.input.length);
      for (let i = 0; at < end; i++) this.input[at++] = 97 + ((phrase * (i + 3) + (phrase >> i)) % 13);
      if (at < this.input.length && (state & 3) === 0) this.input[at++] = state >>> 24;
    }
  }

  runIteration() {
    const length = this.input.length;
    const packed = pack(this.input);
    if (crc32(unpack(packed.bytes, length), length) !== crc32(this.input, length)) {
      throw new Error("unpacking did not restore the input");
    }
    const checksum = crc32(packed.bytes, packed.offset);
    if (checksum !== 583312945) throw new Error(`the packed bytes have the checksum ${checksum}`);
    return checksum;
  }
}
