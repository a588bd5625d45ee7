// What both halves of the page build from. Text from the program only ever becomes text nodes.
"use strict";

/** @typedef {{function: string, function_id: number, file: string, line: number, column: number, source: string}} Place */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */
/** @typedef {Node | string | number | false | undefined} Child */

/** The JSON of `gearbox inspect html --json`. @type {any} */
const data = JSON.parse(document.getElementById("data").textContent);
const TIERS = ["interpreter", "baseline", "midtier", "optimizer"];
const SVG_TAGS = new Set(["svg", "rect", "text", "title", "polyline", "marker", "path"]);

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children @returns {Element} */
function element(tag, attributes = {}, ...children) {
  const made = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child !== false && child !== undefined) made.append(child);
  return made;
}

/** @param {string[]} headings @param {(Child | Child[])[][]} rows @returns {Element} */
function table(headings, rows) {
  if (!rows.length) return aside("None.");
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", headings), rows.map((cells) => row("td", cells)));
}

/** @param {Child[]} children @returns {Element} */
function aside(...children) {
  return element("div", { class: "aside" }, children);
}

/** @param {number} ms @returns {string} */
function duration(ms) {
  const [size, unit] = ms >= 1000 ? [1000, "s"] : ms >= 1 || ms === 0 ? [1, "ms"] : [0.001, "µs"];
  return `${Number((ms / size).toPrecision(3))} ${unit}`;
}

/** Keeps both ends, as the layout has allowed for. @param {string} text @param {number} limit @returns {string} */
function shorten(text, limit) {
  return text.length > limit ? `${text.slice(0, limit / 2 - 1)}…${text.slice(-limit / 2)}` : text;
}

/** @param {Place} place @returns {string} */
function placeText(place) {
  return `${place.file.split("/").pop()}:${place.line}`;
}

