// Cached lookups, including cached absence, must follow every change to any link of the prototype chain.
// @hot
function Base() {}
Base.prototype.size = function () { return 1; };
var middle = Object.create(Base.prototype), near = Object.create(middle), item = Object.create(near);
function look(o) {
  return o.size() + (o.extra === undefined ? 0 : o.extra) + (o instanceof Base ? 0 : 0.5);
}
function phase(label, change) {
  var sum = 0;
  for (var i = 0; i < 12000; i++) {
    if (i === 11000) change();
    sum += look(item);
  }
  console.log(label + ": " + sum + ", now " + look(item));
}
phase("method replaced", function () { Base.prototype.size = function () { return 2; }; });
phase("shadowed half-way up", function () { middle.size = function () { return 3; }; });
phase("missing name appears", function () { Object.prototype.extra = 100; });
phase("and goes again", function () { delete Object.prototype.extra; });
phase("shadow removed", function () { delete middle.size; });
var other = { size() { return 4; } };
phase("link swapped", function () { Object.setPrototypeOf(near, other); });
phase("link swapped back", function () { near.__proto__ = middle; });
phase("same swap once more", function () { near.__proto__ = other; });
phase("constructor gets a new prototype", function () { Base.prototype = other; });
phase("instanceof hook", function () { Object.defineProperty(Base, Symbol.hasInstance, { value: () => false }); });
phase("own property wins", function () { item.size = function () { return 5; }; });
