// The page's filter, and that it agrees with `rackcast compare`.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { regions, study, sweepWithSeeds } from "./examples.mjs";
import { assertClose, meansOf, open, rackcast, saved, shownScenarios } from "./support.mjs";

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

test("a figure within rounding of a limit meets it, and a lower cost is a negative change also below zero", async (t) => {
  const [file, runs] = study("paid", { sweep: { "topology.clusters[0].powerSource.pricePerKwh": [-2, -3, -1] } });
  const page = await open(t, file);
  const rows = await saved(page.locator("#runs"), "CSV");
  assert.deepEqual(
    rows.map((row) => Math.round(Number(row.energy_cost_net_change_pct))),
    [0, -50, 50],
  );
  await page.getByLabel("Filter").fill(`energy_cost_net=${Number(runs[1].energy_cost_net) * (1 + 1e-14)}`);
  assert.deepEqual(await shownScenarios(page), [1]);
});

/** The rows that `compare` gives, or null if it refuses the options. */
function compared(file, ...options) {
  try {
    return JSON.parse(rackcast("compare", dirname(file), "--json", ...options)).rows;
  } catch (error) {
    return /no row/i.test(error.stderr) ? [] : null;
  }
}

test("the page and `compare` keep the same scenarios for a condition, and refuse the same ones", async (t) => {
  const conditions = {
    [sweep]: [
      ...["wait_p95_s<=20h", "wait_p95_s>PT30H", "WAIT_P95_S < 1.5 days", "makespan_s>=700000", "hosts!=16", "hosts<1"],
      ...["carbon_net_kg<0.35t", "grid_energy_net_kwh>0.85MWh", "peak_power_kw<=5000W", "cpu_utilization_mean>35%"],
      ...["policy=Mem", "policy!='Mem'", "hosts.count>=20", "hosts[0].count=14", "count=15", "scenario>6"],
      ...["policy=mem", "policy>Mem", "hosts==16", "wait_p95_s<3kW", "hosts>many", "nothing=1", "wait_p95_s<"],
    ],
    [byRegion]: ["capacity=100", "capacity=20000Wh", "capacity!=0", "battery.capacity<0.05 MWh", "capacity>1h"],
  };
  for (const [file, texts] of Object.entries(conditions)) {
    const page = await open(t, file);
    for (const text of texts) {
      await page.getByLabel("Filter").fill(text);
      const kept = (await page.innerText("#filter-remarks")) ? null : await shownScenarios(page);
      assert.deepEqual(kept, compared(file, "--where", text)?.map((row) => row.scenario) ?? null, text);
    }
  }
});

test("the page and `compare` give the same means, changes and intervals against a chosen baseline", async (t) => {
  const page = await open(t, `${sweep}#baseline.policy=Mem&baseline.topology.clusters[0].hosts[0].count=20`);
  const shown = await saved(page.locator("#runs"), "CSV");
  const rows = compared(
    sweep,
    "--baseline=policy=Mem",
    "--baseline=count=20",
    "--figure=carbon_net_kg",
    "--figure=wait_p95_s",
  );
  const endings = {
    mean: "",
    low: "_low",
    high: "_high",
    change_pct: "_change_pct",
    change_low: "_change_pct_low",
    change_high: "_change_pct_high",
  };
  assert.equal(rows.length, 10);
  for (const { scenario, figures } of rows) {
    for (const [name, values] of Object.entries(figures)) {
      for (const [key, ending] of Object.entries(endings))
        assertClose(Number(shown[scenario][name + ending]), values[key], `${name} ${key}`);
    }
  }
});
