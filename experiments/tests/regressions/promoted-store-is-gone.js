// gearbox bisect --tiers optimizer --set concurrent=false --set optimizer.force.versioning=true --set optimizer.threshold=8 --set optimizer.verify=true promoted-store-is-gone.js
const o23 = { i: 1, x: 0.5 };
var o24 = o23;
for (let i76 = 0; i76 < 6; i76++) {
  for (let j77 = 0; j77 < 7; j77++) {
    for (let k78 = 0; k78 < 8; k78++) {
      o24.i++;
    }
    if (i76 === 2 && j77 === 3) { o24 = o24; }
  }
}
