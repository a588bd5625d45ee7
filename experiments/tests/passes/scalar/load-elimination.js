function yesAcrossLoop(p, a) {
  const before = p.x;
  for (let i = 0; i < a.length; i++) a[i] = a[i >> 1];
  return before + p.x;
}
check(yesAcrossLoop, () => [{ x: 1 }, floats(4)]);

function noAcrossAlias(p, q) {
  const before = p.x;
  q.x = 7;
  return before + p.x;
}
const same = (one) => [one, one];
check(noAcrossAlias, () => [{ x: 1 }, { x: 2 }], () => same({ x: 1 }));
