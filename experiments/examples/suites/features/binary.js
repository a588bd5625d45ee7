const over = (name, Type, work) => measure(name, (n) => { const a = Type.from(list(n, scramble)); return () => work(a, n); });

over("loop", Float64Array, (a) => { let sum = 0; for (let i = 0; i < a.length; i++) sum += a[i]; return sum; });
over("for-of", Int32Array, (a) => { let sum = 0; for (const x of a) sum += x; return sum; });
over("map, reduce", Int32Array, (a) => a.map((x) => x >> 1).reduce((sum, x) => sum + x, 0));
over("sort", Float64Array, (a) => a.slice().sort()[7]);
over("sort by comparator", Int32Array, (a) => a.slice().sort((x, y) => y - x)[7]);
over("fill, set, copyWithin", Int32Array, (a, n) => { const b = new Int32Array(n).fill(3); b.set(a); return b.copyWithin(0, 5)[0]; });
over("convert", Int32Array, (a) => new Float32Array(a)[7]);
over("indexOf, reverse", Uint16Array, (a) => a.toReversed().indexOf(65535));
over("to and from arrays", Uint8Array, (a) => new Uint8Array(Array.from(a)).length + Uint8Array.from([...a]).length);
over("small arrays", Uint8Array, (a, n) => { let sum = 0; for (let i = 0; i < n; i++) sum += new Float32Array(4).length; return sum; });
over("subarray", Uint8Array, (a, n) => { let sum = 0; for (let i = 0; i < n; i++) sum += a.subarray(i, i + 4).byteLength; return sum; });
over("DataView", Float64Array, (a, n) => {
  const view = new DataView(a.slice().buffer);
  let sum = 0;
  for (let i = 0; i < n; i++) view.setUint32(i * 8, i, true), (sum += view.getUint16(i * 8) + view.getUint8(i));
  return sum;
});
over("Atomics", Int32Array, (a, n) => { const b = a.slice(); for (let i = 0; i < n; i++) Atomics.add(b, i & 7, Atomics.load(a, i)); return b[0]; });
over("base64, hex", Uint8Array, (a) => Uint8Array.fromBase64(a.toBase64()).toHex().length);
