// Parses lodash, and prints the tree with its comments and tokens.
const source = require("./input.cjs")("lodash/lodash.js");
console.log(JSON.stringify(require("esprima").parseScript(source, { range: true, comment: true, tokens: true })));
