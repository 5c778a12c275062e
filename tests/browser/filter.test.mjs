// The page's filter, and that it agrees with `rackcast compare`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { regions, sweepWithSeeds } from "./examples.mjs";
import { meansOf, open, saved, shownScenarios } from "./support.mjs";

const [sweep, summary] = sweepWithSeeds();
const [byRegion] = regions(4);

test("the filter reads units, text, words and its choosers", async (t) => {
  const page = await open(t, sweep);
  const prompt = meansOf(summary, "wait_p95_s").flatMap((wait, scenario) => (wait < 20 * 3600 ? [scenario] : []));
  assert.ok(prompt.length > 0 && prompt.length < 10);
  for (const [query, scenarios] of [
    ["wait_p95_s<20h", prompt],
    ["wait_p95_s < 1200 min", prompt],
    ["policy=Mem", [0, 1, 2, 3, 4]],
    ["policy != Mem and count<=16", [5, 6]],
    ["timeshift hosts >= 24", [8, 9]],
  ]) {
    await page.getByLabel("Filter").fill(query);
    assert.deepEqual([await shownScenarios(page), await page.innerText("#filter-remarks")], [scenarios, ""], query);
  }
  await page.locator("#filter").getByLabel("hosts.count").selectOption("32");
  assert.deepEqual(await shownScenarios(page), [9]);
  await page.getByLabel("Filter").fill("hosts<3");
  assert.match(await page.textContent(".pager"), /^0 scenarios matching, out of 10/);
  assert.match(await page.innerText("#detail"), /No run matches/);
});

test("the filter says what it cannot read, and hides no run for it", async (t) => {
  const page = await open(t, sweep);
  for (const [query, cause] of [
    ["wait_95_s<2h", /the nearest are wait_p95_s/],
    ["wait_p95_s<2kg", /needs a number in s/],
    ["wait_p95_s<", /a condition is a name/],
    ["wait_p95_s=<3", /a condition is a name/],
    ["policy=Mme", /there are Mem, Timeshift/],
    ["policy<Mem", /only = and !=/],
    ["seed=1", /taken together/],
    ["nonsense", /no setting has this word/],
  ]) {
    await page.getByLabel("Filter").fill(query);
    assert.match(await page.innerText("#filter-remarks"), cause);
    assert.equal((await shownScenarios(page)).length, 10, query);
  }
});

test("a setting with units is filtered as a quantity", async (t) => {
  const page = await open(t, byRegion);
  await page.getByLabel("Filter").fill("capacity>0.01MWh capacity<=72 MJ");
  const rows = await saved(page.locator("#runs"), "CSV");
  assert.deepEqual(
    rows.map((row) => row["topology.clusters[0].battery.capacity"]),
    Array(8).fill("20 kWh"),
  );
});
