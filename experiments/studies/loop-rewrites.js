// Twelve loops, each plain and rewritten by hand. REWRITE and FORM choose one. Both forms leave the same in the arrays.
const N = 1000, SIDE = 64;
const a = Array(SIDE * SIDE).fill(0), b = Array(N).fill(0), reals = Array(N).fill(0.5);

const loops = {
  "code motion": {
    plain(x) { for (let i = 0; i < N; i++) reals[i] = Math.sin(x) / Math.cos(x) + i; },
    rewritten(x) { const t = Math.sin(x) / Math.cos(x); for (let i = 0; i < N; i++) reals[i] = t + i; },
  },
  invariant: {
    plain(x, y) { for (let i = 0; i < N; i++) reals[i] = i + x / y; },
    rewritten(x, y) { const t = x / y; for (let i = 0; i < N; i++) reals[i] = i + t; },
  },
  induction: {
    plain() { for (let i = 0, x = 0; i < N; i++, x += 3) a[x] = x; },
    rewritten() { for (let x = 0; x < 3 * N; x += 3) a[x] = x; },
  },
  "strength reduction": {
    plain() { for (let x = 0; x < 2 * N; x += 2) a[x] = 3 * x + 1; },
    rewritten() { for (let x = 0, y = 1; x < 2 * N; x += 2, y += 6) a[x] = y; },
  },
  unrolling: {
    plain(x) { for (let i = 0; i < N; i += 5) for (let k = 0; k < 5; k++) a[i + k] = x; },
    rewritten(x) { for (let i = 0; i < N; i += 5) { a[i] = x; a[i + 1] = x; a[i + 2] = x; a[i + 3] = x; a[i + 4] = x; } },
  },
  fusion: {
    plain(x) { for (let i = 0; i < N; i++) a[i] = i + x; for (let i = 0; i < N; i++) b[i] = i - x; },
    rewritten(x) { for (let i = 0; i < N; i++) { a[i] = i + x; b[i] = i - x; } },
  },
  fission: {
    plain() { for (let i = 0; i < N; i++) { a[i] = 1; b[i] = 2; } },
    rewritten() { for (let i = 0; i < N; i++) a[i] = 1; for (let i = 0; i < N; i++) b[i] = 2; },
  },
  interchange: {
    plain() { for (let x = 0; x < SIDE; x++) for (let y = 0; y < SIDE; y++) a[y * SIDE + x] = x + y; },
    rewritten() { for (let y = 0; y < SIDE; y++) for (let x = 0; x < SIDE; x++) a[y * SIDE + x] = x + y; },
  },
  reversal: {
    plain(y) { for (let x = 0; x < N; x++) a[N - 1 - x] = y; },
    rewritten(y) { for (let x = N - 1; x >= 0; x--) a[x] = y; },
  },
  splitting: {
    plain() { for (let x = 0; x < N; x++) if (x < 500) a[x] = x; else b[x] = x; },
    rewritten() { for (let x = 0; x < 500; x++) a[x] = x; for (let x = 500; x < N; x++) b[x] = x; },
  },
  peeling: {
    plain() { for (let x = 0; x < N; x++) if (x === 0) a[x] = 7; else b[x] = x; },
    rewritten() { a[0] = 7; for (let x = 1; x < N; x++) b[x] = x; },
  },
  unswitching: {
    plain(s, t) { for (let i = 0; i < N; i++) if (s > t) a[i] = i; else b[i] = s; },
    rewritten(s, t) { if (s > t) for (let i = 0; i < N; i++) a[i] = i; else for (let i = 0; i < N; i++) b[i] = s; },
  },
};

const loop = loops[REWRITE][FORM];

class Benchmark {
  runIteration() {
    for (let round = 0; round < 30; round++) loop(round, 13);
  }

  validate() {
    const digest = (list) => list.reduce((sum, value, index) => (sum + Math.round(1000 * value) * (index + 1)) % 1e9, 0);
    print(digest(a), digest(b), digest(reals));
  }
}
