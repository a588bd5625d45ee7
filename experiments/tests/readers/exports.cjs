// Reads the exports of busy.js in this folder with the parsers of Chrome's DevTools, and with memlab.
const assert = require("node:assert");
const fs = require("node:fs");
const { analyzeEvents } = require("@paulirish/trace_engine/analyze-trace.mjs");
const { CPUProfileDataModel } = require("@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js");
const { utils } = require("@memlab/core");

/** @param {string} file @returns {any} */
const read = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

async function checkTrace() {
  const { parsedTrace } = await analyzeEvents(read("trace.json").traceEvents);
  const threads = [...parsedTrace.data.Renderer.processes.get(1).threads.values()];
  const slices = (name) => threads.filter((thread) => thread.name === name).flatMap((thread) => [...thread.tree.roots]);
  const compilation = slices("compilations").find((slice) => slice.entry.name === "optimizer: stir");
  assert(compilation.children.some((pass) => pass.entry.name === "build"));
  for (const name of ["major collection", "deopt: "]) assert(slices("engine").some((slice) => slice.entry.name.startsWith(name)), name);
}

function checkProfile() {
  const profile = new CPUProfileDataModel(read("a.cpuprofile"));
  let node = profile.nodes().reduce((a, b) => (a.self > b.self ? a : b));
  assert.deepStrictEqual([node.functionName, node.url, node.lineNumber], ["stir [optimizer, inlined]", "busy.js", 3]);
  const callers = [];
  while ((node = node.parent)) callers.push(node.functionName.split(" ")[0]);
  assert.deepStrictEqual(callers, ["outer", "(script)", "(root)"]);
}

async function checkSnapshot() {
  const heap = await utils.getSnapshotFromFile("a.heapsnapshot", { buildNodeIdIndex: true });
  const points = [];
  heap.nodes.forEach((node) => void (node.type === "object" && node.name === "Point" && points.push(node)));
  assert.strictEqual(points.length, 3);
  for (const point of points) {
    assert.strictEqual(point.getReferenceNode("map", "internal").name, "system / Map Point {x, label}");
    assert.strictEqual(point.getReferenceNode("label", "property").name, "größe");
    assert(point.self_size >= 32 && point.referrers.some((edge) => edge.type === "element" && edge.fromNode.name === "Array"));
  }
}

checkProfile();
checkTrace().then(checkSnapshot);
