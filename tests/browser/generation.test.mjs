import assert from "node:assert/strict";
import { test } from "node:test";
import { study } from "./examples.mjs";
import { assertClose, chart, drawnCharts, open, saved, write } from "./support.mjs";

function solarRun(name, startTime) {
  const hours = Array.from({ length: 720 }, (_, hour) => `${hour * 3_600_000},${hour % 24 < 12 ? 0 : 0.5}\n`);
  write("sun.csv", `timestamp,capacity_factor\n${hours.join("")}`);
  const source = "topology.clusters[0].powerSource";
  return study(name, {
    allocationPolicies: [{ type: "batch", powerEstimate: "off" }],
    sweep: {
      [`${source}.generation`]: [[{ tracePath: "sun.csv", peakPower: "8 kW", startTime }]],
      [`${source}.powerBudget`]: ["9 kW"],
    },
  });
}

test("the chart of power has the load, the generation and the budget", async (t) => {
  const [file, [figures]] = solarRun("solar", "2024-06-03");
  const page = await open(t, file);
  const rows = await saved(chart(page, "power"), "CSV");
  const kwh = (column) => rows.reduce((sum, row) => sum + (row[column] * row.length_s) / 3600, 0);
  assertClose(kwh("mean_generation_kw"), Number(figures.generated_kwh), "generation", 1e-6);
  assertClose(kwh("mean_load_kw") * (1 - figures.onsite_share), kwh("mean_power_kw"), "load", 1e-6);
  assert.deepEqual([...new Set(rows.map((row) => row.mean_budget_kw))], ["9"]);
});

test("a run outside its plant's trace still has a page", async (t) => {
  const [file, [figures]] = solarRun("elsewhen", "2020-01-01");
  assert.equal(figures.grid_energy_kwh, "");
  const page = await open(t, file);
  assert.ok((await drawnCharts(page)).includes("tasks"));
  assert.match(await page.locator("body").textContent(), /wholly outside this plant's trace/);
});
