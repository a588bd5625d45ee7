// Compares the tokens and trees of the gearbox binary in argv[2] with esprima's, on every script here that is ES2017.
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const esprima = require("esprima");

/** @param {string} view @param {string} file @returns {any} */
function inspect(view, file) {
  return JSON.parse(execFileSync(process.argv[2], ["inspect", view, "--json", file], { maxBuffer: 1 << 28 }));
}

/** Later editions of ESTree have more keys, so only esprima's count. @param {any} ours @param {any} theirs @param {string} at */
function compare(ours, theirs, at) {
  if (theirs instanceof RegExp || theirs === Infinity) return;
  if (typeof theirs !== "object" || theirs === null) return assert.strictEqual(ours, theirs, at);
  if (Array.isArray(theirs)) assert.strictEqual(ours.length, theirs.length, at);
  if (theirs.type === "Identifier") assert.deepStrictEqual([ours.start, ours.end], theirs.range, at);
  // oxc sorts the flags of a regular expression.
  if (theirs.regex) theirs.regex.flags = [...theirs.regex.flags].sort().join("");
  // `each` is esprima's own, and always false.
  for (const key of Object.keys(theirs)) if (key !== "range" && key !== "each") compare(ours[key], theirs[key], `${at}.${key}`);
}

const required = [path.join(__dirname, "../inspected/es2017.js"), require.resolve("esprima")];
const folders = ["../../workloads", "../programs"].map((folder) => path.join(__dirname, folder));
const others = folders.flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name))).filter((file) => file.endsWith(".js"));
let compared = 0;
for (const file of [...required, ...others]) {
  let tree;
  try {
    tree = esprima.parseScript(fs.readFileSync(file, "utf8"), { range: true, tokens: true });
  } catch (error) {
    if (required.includes(file)) throw error;
    continue;
  }
  const { tokens, ...program } = tree;
  compare(inspect("ast", file), program, file);
  const ourTokens = inspect("tokens", file);
  assert.deepStrictEqual(ourTokens.map((token) => token.value), tokens.map((token) => token.value), file);
  // A reserved word after a dot is a keyword to one parser and a name to the other.
  const kind = ({ type, value }) => (/^[a-z]+$/.test(value) ? "word" : type);
  assert.deepStrictEqual(ourTokens.map(kind), tokens.map(kind), file);
  compared++;
}
assert(compared >= 20, `only ${compared} scripts are ES2017`);
