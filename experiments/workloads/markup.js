// Strings: renders a Markdown-like document to HTML, wraps it, and builds an index of its words.
"use strict";

const ENTITIES = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;" };
const SPANS = { "*": "em", _: "strong", "`": "code" };

function renderInline(text) {
  let html = "";
  let plainFrom = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 32 || (code >= 97 && code <= 122)) continue;
    const sign = text[at];
    let end = at;
    let replacement = ENTITIES[sign];
    if (sign in SPANS && (end = text.indexOf(sign, at + 1)) > 0) {
      replacement = `<${SPANS[sign]}>${renderInline(text.slice(at + 1, end))}</${SPANS[sign]}>`;
    } else if (sign === "[" && (end = text.indexOf(")", at)) > 0) {
      const [label, target] = text.slice(at + 1, end).split("](");
      replacement = `<a href="${target}">${renderInline(label)}</a>`;
    }
    if (replacement === undefined) continue;
    html += text.substring(plainFrom, at) + replacement;
    at = end;
    plainFrom = end + 1;
  }
  return html + text.substring(plainFrom);
}

function wrap(text, width) {
  const lines = [];
  let line = "";
  for (const word of text.split(" ")) {
    if (line.length + word.length >= width) {
      lines.push(line);
      line = "";
    }
    line += line === "" ? word : " " + word;
  }
  lines.push(line);
  return lines.join("\n");
}

function renderBlock(block) {
  if (block.startsWith("# ")) {
    const title = block.slice(2).trim();
    const anchor = title.toLowerCase().split(" ").join("-");
    return `<h2 id="${anchor}">${title.charAt(0).toUpperCase()}${title.slice(1)}</h2>`;
  }
  const lines = block.split("\n");
  if (!block.startsWith("- ")) return `<p>${wrap(renderInline(lines.join(" ")), 72)}</p>`;
  return "<ul>" + lines.map((line) => "<li>" + renderInline(line.slice(2)) + "</li>").join("\n") + "</ul>";
}

function renderIndex(text) {
  const counts = Object.create(null);
  for (let at = 0, start = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 97 && code <= 122) continue;
    if (at - start > 3) {
      const word = text.slice(start, at);
      counts[word] = (counts[word] || 0) + 1;
    }
    start = at + 1;
  }
  return Object.keys(counts).sort().map((word) => word.padEnd(12, ".") + counts[word]).join("\n");
}

function writeDocument(sections) {
  const syllables = ["ge", "ar", "box", "ti", "er", "lo", "op", "shi", "ft", "cam"];
  let seed = 99;
  const pick = (choices) => choices[(seed = (seed * 75 + 74) % 65537) % choices.length];
  const repeat = (times, make, separator) => Array.from({ length: times }, make).join(separator);
  const word = () => repeat(pick([1, 2, 2, 2, 3]), () => pick(syllables), "");
  const ornaments = [() => `*${word()} ${word()}*`, () => `_${word()}_`, () => `\`${word()}<${word()}>\``,
    () => `[${word()}](/${word()})`, () => `"${word()}" & ${word()}`];
  const line = () => `${repeat(5, word, " ")} ${pick(ornaments)()} ${repeat(3, word, " ")}.`;
  const section = () => [`# ${repeat(3, word, " ")}`, repeat(6, line, "\n"), repeat(3, () => "- " + line(), "\n")];
  return repeat(sections, () => section().join("\n\n"), "\n\n");
}

class Benchmark {
  constructor() {
    this.document = writeDocument(45);
  }

  runIteration() {
    const page = this.document.split("\n\n").map(renderBlock).join("\n") + `<pre>${renderIndex(this.document)}</pre>`;
    let hash = 0;
    for (let at = 0; at < page.length; at++) hash = ((hash << 5) - hash + page.charCodeAt(at)) | 0;
    if (hash !== -1304583557) throw new Error(`the page has the hash ${hash}`);
    return hash;
  }
}
