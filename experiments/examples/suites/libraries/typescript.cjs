// Transpiles TypeScript source, and terser's classes and modules, down to ES5.
const ts = require("typescript"), input = require("./input.cjs");
const compilerOptions = { target: ts.ScriptTarget.ES5, module: ts.ModuleKind.CommonJS, sourceMap: true, downlevelIteration: true };
for (const file of ["@jridgewell/trace-mapping/src/trace-mapping.ts", "terser/lib/ast.js", "terser/lib/parse.js"]) {
  const { outputText, sourceMapText } = ts.transpileModule(input(`./node_modules/${file}`), { compilerOptions, fileName: file });
  console.log(outputText, sourceMapText);
}
