function yesBothSides(x, y, flag) {
  x |= 0;
  y |= 0;
  if (flag) return (x ^ y) & 1;
  return (x ^ y) & 2;
}
check(yesBothSides, (call) => [call, 5, call % 2 === 0]);

function noOtherOperands(x, y) { return (x - y) * (y - x); }
check(noOtherOperands, (call) => [call + 6, 5], () => [5, 5]);
