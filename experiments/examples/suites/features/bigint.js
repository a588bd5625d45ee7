const each = (name, step) => measure(name, (n) => () => { let x = 1n; for (let i = 0; i < n; i++) x = step(x, i); return x; });
const PRIME = (1n << 255n) - 19n;

each("small sums", (x) => x + 3n - 1n);
each("small comparisons", (x) => (x > 1000n || x === 77n ? 0n : ++x));
each("modular products", (x) => (x * 48271n) % 2147483647n);
each("64-bit mixing", (x) => BigInt.asUintN(64, (x ^ (x >> 7n)) * 6364136223846793005n + 1n));
each("masks", (x) => ((x << 5n) | (x >> 3n) | 1n) & 0xffffffffffffn);
each("255-bit products", (x) => (x * x + 7n) % PRIME);
each("from and to numbers", (x, i) => BigInt(Number(x) % 1000 + i));
each("from and to text", (x) => BigInt(x.toString()) + 123456789n);
measure("typed array", (n) => { const a = new BigInt64Array(n); return () => { for (let i = 1; i < n; i++) a[i] = a[i - 1] + 5n; return a[n - 1]; }; });
