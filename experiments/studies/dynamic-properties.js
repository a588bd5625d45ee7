// Makes points as FORM says, keeps them, and reads each a few times. Every form has the same x, y and z in the end.
const makePoint = {
  literal: function literalPoint(n) {
    return { x: n, y: 1, z: 2 };
  },
  "one by one": function growingPoint(n) {
    const point = {};
    point.x = n;
    point.y = 1;
    point.z = 2;
    return point;
  },
  "late property": function labelledPoint(n) {
    const point = { x: n, y: 1, z: 2 };
    if (n & 1) point.label = n;
    return point;
  },
  delete: function trimmedPoint(n) {
    const point = { label: n, x: n, y: 1, z: 2 };
    delete point.label;
    return point;
  },
  "change type": function retypedPoint(n) {
    const point = { x: "unknown", y: 1, z: 2 };
    point.x = n;
    return point;
  },
}[FORM];

function readPoint(point) {
  return point.x + point.y + point.z;
}

class Benchmark {
  runIteration() {
    const points = (this.points = []);
    let total = 0;
    for (let n = 0; n < 2000; n++) points.push(makePoint(n));
    for (let i = 0; i < 8000; i++) total += readPoint(points[i % 2000]);
    return total;
  }
}
