// What `stack` holds, without the places.
const show = (error) => console.log(error.stack.replace(/ \(.*\)/g, "").replace(/\n +/g, " | "));
Error.stackTraceLimit = 2;

function inner(make) { return make(); }
function outer(make) { return inner(make); }

show(outer(function plain() { return new RangeError("too far"); }));
show(outer(function engine() { try { BigInt(1) / BigInt(0); } catch (error) { return error; } }));

class Failure extends Error {
  constructor() { super("failed"); this.name = "Failure"; }
}
show(outer(function subclass() { return new Failure(); }));

function Legacy() { Error.captureStackTrace(this, Legacy); this.message = "old style"; }
Legacy.prototype = Object.create(Error.prototype);
show(outer(function legacy() { return new Legacy(); }));

const captured = outer(function bare() { const object = {}; Error.captureStackTrace(object, bare); return object; });
show(captured);
console.log(Reflect.ownKeys(captured).join(), Error.isError(captured));

const error = outer(function changed() { return new Error("first"); });
show(error);
error.message = "second";
show(error);
error.stack = "replaced";
console.log(error.stack, Object.keys(error).length);

Error.stackTraceLimit = 0;
show(new AggregateError([], "none"));
