const over = (name, work) => measure(name, (n) => { const text = prose(n); return () => work(text); });
const each = (name, work) => measure(name, (n) => { const words = list(n, word); return () => { let sum = 0; for (const w of words) sum += work(w); return sum; }; });

each("test", (w) => /^[a-z]+\d/.test(w));
each("exec", (w) => /(\d)(\w)/.exec(w)?.[2].length ?? 0);
each("named groups", (w) => w.match(/(?<head>\w)(?<tail>\w+)/).groups.tail.length);
each("short replace", (w) => w.replace(/[aeiou]/g, "").replace(/^\s+|\s+$/, "").length);
each("construct", (w) => new RegExp("^w[a-m]", "i").test(w));
over("new patterns", (text) => text.split("\n").filter((line) => new RegExp(`\\b${line.slice(0, 4)}\\d*`).test(line)).length);
over("match all", (text) => text.match(/\w+/g).length);
over("matchAll", (text) => { let sum = 0; for (const found of text.matchAll(/(\d)\w/g)) sum += found.index; return sum; });
over("replace by template", (text) => text.replace(/(\w)(\d)/g, "$2$1").length);
over("replace by function", (text) => text.replace(/\d+/g, (digits) => digits.length).length);
over("split", (text) => text.split(/\s+/).length);
over("search", (text) => text.search(/absent\d/));
over("sticky tokens", (text) => { const token = /\w+|\s+|./y; let count = 0; while (token.exec(text)) count++; return count; });
over("slice tokens", (text) => { let count = 0; for (let found; (found = /^(?:\w+|\s+|.)/.exec(text)); count++) text = text.slice(found[0].length); return count; });
over("lookaround, backreference", (text) => text.match(/(?<=w)(\w)\w*\1(?= )/g).length);
over("Unicode classes", (text) => `${text}é€`.match(/\p{L}+/giu).length);
