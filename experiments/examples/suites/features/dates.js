const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(new Date(1.6e12 + i * 36e5), i); return sum; });

each("getTime, now", (date) => date.getTime() % 7 + (Date.now() > 0));
each("compare", (date) => (date - 1.6e12) % 7 + (date < date));
each("local fields", (date) => date.getFullYear() + date.getMonth() + date.getDate() + date.getHours() + date.getDay());
each("UTC fields", (date) => date.getUTCFullYear() + date.getUTCMonth() + date.getUTCDate() + date.getUTCMinutes());
each("from fields", (_, i) => new Date(2020, i % 12, i % 28).getDay() + Date.UTC(2020, i % 12) % 7);
each("setters", (date, i) => (date.setDate(i % 40), date.setUTCHours(3) % 7));
each("toISOString", (date) => date.toISOString().length);
each("toUTCString", (date) => date.toUTCString().length + date.toDateString().length);
each("parse", (_, i) => Date.parse(`2021-03-1${i % 10}T10:20:30Z`) % 7);
