// Reports on the words and lines of TypeScript's DOM declarations.
const _ = require("lodash");
const lines = require("./input.cjs")("typescript/lib/lib.dom.d.ts").split("\n").slice(0, 12000);
const counts = _(lines).flatMap((line) => _.words(line)).map(_.toLower).countBy().value();
const ranked = _(counts).toPairs().map(([word, count]) => ({ word, count })).orderBy(["count", "word"], ["desc", "asc"]).value();
const row = _.template("<%= _.padEnd(word, 24, '.') %><%- count %>", { imports: { _ } });
console.log(ranked.map(row).join("\n"));

const tree = {};
for (const line of lines) {
  const [, name, parent] = /^interface (\w+)(?: extends (\w+))?/.exec(line) ?? [];
  if (name) _.set(tree, [parent ?? "none", _.kebabCase(name)], { words: _.words(name), short: _.truncate(line, { length: 30 }) });
}
const merged = _.merge(_.cloneDeep(tree), { none: { added: [1, 2] } });
console.log(JSON.stringify(merged), _.isEqual(tree, _.cloneDeep(tree)), _.isEqual(tree, merged));
console.log(JSON.stringify(_.mapValues(_.groupBy(ranked, "word.length"), (group) => _.round(_.meanBy(group, "count"), 3))));
console.log(_.uniq(lines.map(_.trim)).length, _.zip(..._.chunk(_.map(ranked.slice(0, 12), "word"), 4)));
