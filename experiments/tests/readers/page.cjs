// Clicks through inspect.html in this folder, which is that of shop.js.
const assert = require("node:assert");
const { execSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @param {import("playwright-core").Page} page */
async function clickThrough(page) {
  const press = (name) => page.getByRole("button", { name }).first().click();
  const lit = (pane) => page.getByRole("region", { name: pane }).locator(".lit").allTextContents();
  const text = () => page.locator("main").textContent();

  assert.strictEqual(await page.locator("#advice > li").count(), 4);
  for (const row of ["compiled by the optimizer", "deoptimized"]) assert.match(await page.locator(".timeline").textContent(), RegExp(row));
  await press("shop.js:15");
  assert.deepStrictEqual(await lit("Source"), ["   15    return item.price; // </script><b>x</b>"]);
  assert.strictEqual(await page.locator("main b").count(), 0);
  await press(/^midtier/);
  for (const [pane, part] of [["Bytecode", /GetProperty/], ["IR", /HasShape/], ["Machine code", /deopt: wrong shape/]]) {
    assert.match((await lit(pane)).join(), part);
  }

  await page.getByLabel("Function").selectOption({ label: "sum (shop.js:17)" });
  await press(/^optimizer/);
  await page.getByRole("region", { name: "Bytecode" }).getByText("Return").click();
  assert.deepStrictEqual(await lit("Source"), ["   20    return total;"]);
  assert.match((await lit("Machine code")).join(), /ret/);

  await page.getByLabel("Pass").selectOption({ index: 0 });
  assert.strictEqual(await page.locator(".new, .gone").count(), 0);
  await press("Graph");
  let changes = 0;
  while (await page.getByRole("button", { name: "Next pass" }).isEnabled()) {
    await press("Next pass");
    assert((await page.locator("svg.graph rect").count()) >= 3);
    changes += await page.locator("svg.graph .new").count();
  }
  assert(changes > 0);

  for (const [tab, part] of [["Deopts", /wrong shape{id, price}{price, id}/], ["Caches", /megamorphic\sat/], ["Shapes", /\+ town/]]) {
    await press(tab);
    assert.match(await text(), part);
  }
}

async function main() {
  const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
  try {
    const [page, errors] = [await browser.newPage(), []];
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (message) => errors.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || errors.push(request.url()));
    await page.goto(pathToFileURL("inspect.html").href);
    await clickThrough(page);
    assert.deepStrictEqual(errors, []);
  } finally {
    await browser.close();
  }
}

main();
