function yesOnePath(x, flag) {
  const root = Math.sqrt(x);
  return flag ? root : "none";
}
check(yesOnePath, (call) => [call + 0.5, call % 2 === 0]);

function noPastStore(p, q, flag) {
  const old = p.x;
  q.x = 7;
  return flag ? old : "none";
}
const same = (one) => [one, one, true];
check(noPastStore, (call) => [{ x: 1 }, { x: 2 }, call % 2 === 0], () => same({ x: 1 }));
