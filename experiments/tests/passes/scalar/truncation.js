function yesSum(x, y) { return (x + y * 3 + 1) | 0; }
check(yesSum, (call) => [call, 5], () => [2147483647, 2147483647]);

function noQuotientInSum(x, y) { return (x / y) * 0.5 >> 1; }
check(noQuotientInSum, (call) => [call + 0.5, 3], () => [1, 0]);
