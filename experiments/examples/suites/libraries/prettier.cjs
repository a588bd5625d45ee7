// Formats esprima with the standalone build.
const source = require("./input.cjs")("esprima");
const plugins = [require("prettier/plugins/babel"), require("prettier/plugins/estree")];
require("prettier/standalone").format(source, { parser: "babel", plugins }).then((text) => console.log(text));
