// Compresses and mangles esprima, and prints the code and its source map.
const source = require("./input.cjs")("esprima");
require("terser").minify(source, { sourceMap: true }).then(({ code, map }) => console.log(code, map));
