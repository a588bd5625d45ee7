function yesMaximum(x, y) {
  x |= 0;
  y |= 0;
  return (x > y ? x : y) >> 1;
}
check(yesMaximum, (call) => [call, 20]);

function noDoubles(x, y) { return (x > y ? x : y) / 2; }
check(noDoubles, (call) => [call + 0.5, 20.5], () => [NaN, 1], () => [0, -0]);
