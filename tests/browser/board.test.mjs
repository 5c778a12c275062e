// The first page of a study with prices, and the charts by period.
import assert from "node:assert/strict";
import { test } from "node:test";
import { countPath, purchase } from "./examples.mjs";
import { assertClose, chart, drawnCharts, open, saved } from "./support.mjs";

const [file, summary] = purchase();

function answersOf(page) {
  return page.$$eval("#recommended li", (items) => items.map((item) => Number(item.dataset.scenario)));
}

/** For each value of a column, the cheapest scenario that keeps a wait, or else the quickest. */
function expectedAnswers(runs, column, longestWait_s) {
  return [...Map.groupBy(runs, (run) => run[column]).values()].map((options) => {
    const cheapestFirst = options.toSorted((one, other) => one.ownership_cost_per_year - other.ownership_cost_per_year);
    const quickest = cheapestFirst.toSorted((one, other) => one.wait_p95_s - other.wait_p95_s)[0];
    return Number((cheapestFirst.find((run) => run.wait_p95_s <= longestWait_s) ?? quickest).scenario);
  });
}

test("the answer for each demand is the cheapest option that keeps the chosen wait", async (t) => {
  const page = await open(t, file);
  const seen = new Set();
  for (const [label, limit_s] of Object.entries({ "10 minutes": 600, "1 day": 86_400, "30 days": 2_592_000 })) {
    await page.getByLabel("95% of the tasks must start within").selectOption(label);
    const answers = await answersOf(page);
    assert.deepEqual(answers, expectedAnswers(summary, "workload.demand", limit_s), label);
    seen.add(answers.join());
  }
  assert.ok(seen.size > 1);
});

test("the chart divides each cost, and the periods are drawn", async (t) => {
  const page = await open(t, file);
  const rows = await saved(chart(page, "ownership"), "CSV");
  assert.equal(rows.length, 6);
  for (const row of rows) {
    const run = summary[row.scenario];
    assertClose(Number(row.depreciation_per_year), (run[countPath] * 8000) / 5, "purchase");
    assertClose(Number(row.upkeep_per_year), run[countPath] * 300, "upkeep");
    assertClose(Number(row.electricity_per_year), run.energy_per_year_kwh * 0.25, "electricity");
  }
  assert.match(await page.innerText("#assumptions"), /8,000\sEUR each, over 5 years/);
  assert.ok((await drawnCharts(page)).some((name) => name === "work-by-period"));
});

test("offers compete, but not scenarios with other work or tariffs, however they are swept", async (t) => {
  const pricePath = "topology.clusters[0].powerSource.pricePerKwh";
  const exportPath = "topology.clusters[0].powerSource.exportPricePerKwh";
  const rowsOf = (list, path, values) => ({
    [list]: { rows: values.map((value) => ({ [list]: `at ${value}`, [path]: value })) },
  });
  for (const [column, sweep] of [
    ["growth", rowsOf("growth", "workload.demand", [1, 2])],
    ["policy", rowsOf("offer", "topology.clusters[0].hosts[0].speedup", [1, 3])],
    ["workload.demand", { "workload.demand": [1, 2], [countPath]: { of: "workload.demand", times: [8, 32] } }],
    [pricePath, { [pricePath]: [0.1, 0.4] }],
    [exportPath, { [exportPath]: [0.1, 0.4] }],
  ]) {
    const [other, runs] = purchase("cases", sweep);
    assert.deepEqual(await answersOf(await open(t, other)), expectedAnswers(runs, column, 86_400), column);
  }
});

test("on paper the answer, the table, the chart and the assumptions fit the first page", async (t) => {
  const page = await open(t, purchase("wide", { "workload.demand": [1, 1.1, 1.2, 1.3, 1.4, 1.5] })[0]);
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  await page.emulateMedia({ media: "print" });
  // A4 less the margins is 703 by 1,032 CSS pixels.
  await page.setViewportSize({ width: 703, height: 1032 });
  const bottom = await page.$eval("#board", (board) => board.getBoundingClientRect().bottom + scrollY);
  assert.ok(bottom <= 1032, `${bottom}`);
  assert.match(await page.innerText("#board"), /These are 10 of the 18 scenarios/);
});
