/**
 * The text of a file in one of the installed packages, which serve as each other's input.
 * @param {string} name
 * @returns {string}
 */
module.exports = (name) => require("fs").readFileSync(require.resolve(name), "utf8");
