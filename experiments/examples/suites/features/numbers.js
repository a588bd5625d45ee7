const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(i); return Math.round(sum); });
const texts = list(64, (i) => String(scramble(i) / 100));

each("rounding", (i) => Math.floor(i / 3) + Math.round(i / 7) + Math.abs(-i) + Math.max(i, 9) + Math.sign(i));
each("transcendental", (i) => Math.sin(i) + Math.log(i + 1) + Math.exp(i % 5) + Math.atan2(i, 3));
each("powers", (i) => (i % 9) ** 2 + Math.pow(1.5, i % 9) + Math.sqrt(i) + Math.hypot(i, 3));
each("random", () => Math.random() < 2);
each("remainders", (i) => (i * 1e9) % 1000003 + (i + 0.5) % 3);
each("predicates", (i) => Number.isInteger(i / 2) + isNaN(i) + Number.isFinite(i));
each("integer to text", (i) => String(scramble(i)).length);
each("double to text", (i) => `${i / 7}`.length);
each("radix", (i) => scramble(i).toString(16).length + i.toString(2).length);
each("toFixed", (i) => (i / 7).toFixed(2).length);
each("toPrecision, toExponential", (i) => (i / 7).toPrecision(5).length + (i / 7).toExponential(3).length);
each("parseInt", (i) => parseInt(texts[i & 63]) + parseInt("ff", 16));
each("parseFloat, Number", (i) => parseFloat(texts[i & 63]) + Number(texts[i & 63]));
