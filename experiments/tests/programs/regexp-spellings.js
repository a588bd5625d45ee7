// Each pattern runs often enough to be compiled, and must give the same match before and after.
const frog = "\u{1F438}";
for (const [source, flags, subject] of [
  ["\\uD83D\\uDC38", "", frog],
  ["\\uD83D\\uDC38?", "y", "\uD83Dx"],
  ["[\\uD83D\\uDC38]", "", frog],
  ["[\\uD800-\\uDBFF\\uDC00-\\uDFFF]+", "", `a${frog}`],
  ["\\uD83D\\uDC38+", "u", frog + frog],
  ["\\uD83D\\u{3042}*", "u", "\uD83Dああ"],
  ["\\uD83D\\u3042", "u", "\uD83Dあ"],
  ["\\\\uD83D", "", "\\uD83D"],
  ["\\u{3}", "", "\x03uuuu"],
  ["(?<𝑓>.)\\k<𝑓>", "", "abb"],
  ["(?:(?<x>a)|(?<x>b))\\k<x>", "", "abb"],
  ["(?:(?<x>a)|(?<x>b))\\k<x>+", "y", "bbbb"],
  ["\\k<x>[(?<x>]", "", "k<x>("],
]) {
  const results = new Set(Array.from({ length: 20 }, () => JSON.stringify(RegExp(source, flags).exec(subject))));
  console.log(source, ...results);
}
