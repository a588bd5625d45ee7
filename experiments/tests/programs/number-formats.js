// Ties, carries and extremes in writing and reading numbers.
const show = (...values) => console.log(values.map((value) => (Object.is(value, -0) ? "-0" : value)).join(" "));

show((2.5).toPrecision(1), (1.25).toExponential(1), (1.45).toPrecision(2), (99.95).toPrecision(3), (999.9).toPrecision(3));
show((2 ** -40).toPrecision(27), (0).toPrecision(3), (-0).toExponential(), (1e-7).toPrecision(2), (1e-6).toPrecision(2));
show((5e-324).toExponential(3), Number.MAX_VALUE.toPrecision(1), (1125899906842624.25).toExponential());
show((0.5).toFixed(0), (1.005).toFixed(2), (-0.0001).toFixed(2), (-0).toFixed(1), (1e21).toFixed(2));
show((255).toString(16), (-0.1).toString(2), (1 / 3).toString(3), (0.7).toString(36), (2 ** 64).toString(16), (0).toString(7));
show(...[0, 0.0004, 0.0005, 999.9996, -1234567.891, 1e21, -1234n].map((number) => number.toLocaleString("en-US")));
show(parseInt(1e21), parseInt(5e-7), parseInt(-0.5), parseInt(-0), parseInt("-0"), parseInt(" 0x1F"), parseInt("0x"));
show(parseInt("9007199254740993000001"), parseInt("0".repeat(2000) + "7"), parseInt("1".repeat(2000), 2), parseInt("+-1"));
show(parseFloat("1e"), parseFloat("-.5e-1x"), parseFloat("."), parseFloat("0x10"), parseFloat("-Infinityx"), parseFloat(-0));
show(Math.max(-0, 0), Math.min(0, -0), Math.max(NaN, 1), Math.min(), Math.hypot(3e200, 4e200), Math.hypot(0, NaN));
show(Math.sumPrecise([1e308, 1e308, 0.1, -1e308, -1e308]), Math.sumPrecise([1, 2 ** -53, 5e-324]), Math.sumPrecise([]));
show(BigInt.asIntN(8, 128n), BigInt.asUintN(64, -1n), BigInt.asIntN(70, 2n ** 69n), BigInt.asIntN(2 ** 50, -1n));
