import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertFitsNarrowScreen,
  assertShows,
  chart,
  drag,
  drawnCharts,
  hostileName,
  open,
  rackcast,
  readCsv,
  saved,
  viewOf,
  write,
} from "./support.mjs";

const countPath = "topology.clusters[0].hosts[0].count";
const namePath = "topology.clusters[0].hosts[0].name";
// When the first task of the example is submitted.
const start_s = Date.UTC(2024, 5, 3, 0, 20, 9) / 1000;
rackcast("init", ".");

function study(name, keys) {
  const workloads = [{ type: "ComputeWorkload", pathToFile: "workload", memoryUnit: "MiB", deferAll: true }];
  write(`${name}.json`, { name, topologies: [{ pathToFile: "topology.json" }], workloads, ...keys });
  rackcast("run", `${name}.json`, "--summary-only");
  return [`output/${name}/report.html`, readCsv(`output/${name}/summary.csv`)];
}

const battery = { capacity: 40, chargingSpeed: 8000, batteryPolicy: { type: "single", carbonThreshold: 250 } };
const [single, [figures]] = study("single", {
  sweep: { "topology.clusters[0].battery": [battery], "topology.clusters[0].powerSource.pricePerKwh": [0.25] },
});
const [sweep, summary] = study("sweep", {
  runs: 3,
  allocationPolicies: ["Mem", "Timeshift"].map((policyName) => ({ type: "prefab", policyName })),
  failureModels: [{ type: "prefab", prefabName: "G5k06Exp" }],
  sweep: { [countPath]: [14, 16, 20, 24, 32] },
});

const cells = (page, column) => page.locator(`#runs td[data-column="${column}"] > :first-child`).allTextContents();
const numbers = async (page, column) => (await cells(page, column)).map((text) => Number(text.replaceAll(",", "")));

test("one run: the charts are drawn, and every figure is the summary's", async (t) => {
  const page = await open(t, single);
  assert.deepEqual(await drawnCharts(page), ["power", "price", "battery", "tasks", "utilization", "hosts", "waits"]);
  const names = Object.keys(figures);
  for (const name of names
    .slice(names.indexOf("hosts"))
    .filter((key) => key !== "memory_unit" && figures[key] !== "")) {
    const shown = await page.locator(`[data-figure="${name}"] data`).allTextContents();
    assert.notEqual(shown.length, 0, name);
    for (const text of shown) assertShows(text, Number(figures[name]), name);
  }
  assert.equal(await page.locator('.card[data-figure="total_cost"]').count(), 1);
});

test("one run: the charts zoom together, by pointer and by keyboard, in UTC", async (t) => {
  const page = await open(t, single);
  const whole = await viewOf(page, "power");
  assert.deepEqual(whole, [start_s, start_s + Number(figures.makespan_s)]);
  await drag(page, "power", 0.25, 0.5);
  const shares = (await viewOf(page, "hosts")).map((time_s) => ((time_s - start_s) / figures.makespan_s).toFixed(2));
  assert.deepEqual(shares, ["0.25", "0.50"]);
  await chart(page, "power").locator(".plot").dblclick();
  assert.deepEqual(await viewOf(page, "tasks"), whole);

  await chart(page, "power").locator(".plot").focus();
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  assert.match(
    await chart(page, "power").locator(".tip").textContent(),
    /^3 Jun 2024, 00:50:09 UTCGrid power: [\d.]+\skW/,
  );
  await page.keyboard.press("+");
  assert.deepEqual(await viewOf(page, "battery"), [start_s, start_s + figures.makespan_s / 2]);
  await page.keyboard.press("Escape");
  assert.deepEqual(await viewOf(page, "battery"), whole);
});

test("one run: a chart is saved as its data, and as a light image from a dark page", async (t) => {
  const page = await open(t, single, { colorScheme: "dark" });
  const rows = await saved(chart(page, "power"), "CSV");
  const energy_kwh = rows.reduce((sum, row) => sum + (row.mean_power_kw * row.length_s) / 3600, 0);
  assert.equal(rows[0].start_utc, "2024-06-03T00:20:09Z");
  assert.ok(Math.abs(energy_kwh / figures.grid_energy_kwh - 1) < 1e-6);
  const image = await saved(chart(page, "power"), "PNG");
  const seen = await page.evaluate(async (bytes) => {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0))]));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, picture.width, picture.height).data.buffer);
    return [picture.width, pixels[0].toString(16), pixels.filter((pixel) => pixel === 0xffb27200).length > 5000];
  }, image.toString("base64"));
  assert.deepEqual(seen, [2400, "ffffffff", true]);
});

test("the theme follows the system, and a button changes it", async (t) => {
  const page = await open(t, single, { colorScheme: "dark" });
  const look = () =>
    page.evaluate(() => [
      getComputedStyle(document.body).backgroundColor,
      document.querySelector(".uplot canvas").toDataURL(),
    ]);
  const dark = await look();
  await page.getByRole("button", { name: "Light theme" }).press("Enter");
  const light = await look();
  assert.deepEqual([dark[0], light[0], dark[1] === light[1]], ["rgb(15, 19, 26)", "rgb(244, 246, 249)", false]);
});

test("a sweep: the headline and the table are the summary's, against the baseline", async (t) => {
  rackcast("report", "output/sweep", "--baseline", `${countPath}=24`);
  const page = await open(t, sweep);
  assert.deepEqual(await drawnCharts(page), [
    "figure-by-setting",
    "trade-off",
    "seeds",
    "power",
    "tasks",
    "utilization",
    "hosts",
    "waits",
  ]);
  const lowest = Math.min(...summary.map((run) => run.carbon_total_kg));
  assertShows(await page.textContent('#headlines [data-figure="carbon_total_kg"] data'), lowest, "the lowest carbon");
  const sums = [];
  for (const run of summary) sums[run.scenario] = (sums[run.scenario] ?? 0) + Number(run.carbon_total_kg);
  const [, scenario, mean] = (await page.textContent("#answer .lead")).match(/scenario (\d+) is lowest \((.*?)\)/);
  assert.equal(Number(scenario), sums.indexOf(Math.min(...sums)));
  assertShows(mean, Math.min(...sums) / 3, "the lowest mean");
  assert.equal(await page.locator('[data-figure="total_cost"], [data-column="total_cost"]').count(), 0);
  for (const name of ["carbon_total_kg", "grid_energy_kwh", "wait_p95_s", "cpu_utilization_mean"]) {
    const unit = await page.textContent(`th[data-column="${name}"] small`);
    const shown = await cells(page, name);
    assert.equal(shown.length, 24);
    for (const [row, text] of shown.entries()) assertShows(`${text} ${unit}`, Number(summary[row][name]), name);
  }
  const changes = await page.locator('td[data-column="grid_energy_kwh"] .change').allTextContents();
  for (const [row, text] of changes.entries()) {
    const run = summary[row];
    const baseline = summary.find(
      (other) => other[countPath] === "24" && other.seed === run.seed && other.policy === run.policy,
    );
    const percent = 100 * (run.grid_energy_kwh / baseline.grid_energy_kwh - 1);
    assert.ok(
      Math.abs(Number(text.replace("−", "-").replace(/[%≈]/g, "")) - percent) <= 0.1,
      `${text} is not ${percent}`,
    );
  }
});

test("a sweep: sorting, paging and filtering", async (t) => {
  const page = await open(t, sweep);
  const byCarbon = summary
    .toSorted((one, other) => one.carbon_total_kg - other.carbon_total_kg)
    .map((run) => Number(run.scenario));
  const heading = page.locator('th[data-column="carbon_total_kg"] button');
  await heading.press("Enter");
  assert.deepEqual(await numbers(page, "scenario"), byCarbon.slice(0, 24));
  await page.getByRole("button", { name: "Next" }).click();
  assert.deepEqual(await numbers(page, "scenario"), byCarbon.slice(24));
  await heading.click();
  assert.deepEqual(await numbers(page, "scenario"), byCarbon.toReversed().slice(0, 24));

  await page.getByLabel("Filter").fill("timeshift hosts >= 24");
  assert.deepEqual((await numbers(page, "scenario")).toSorted(), [8, 8, 8, 9, 9, 9]);
  await page.locator("#runs").getByLabel("hosts.count").selectOption("32");
  assert.deepEqual(await numbers(page, "scenario"), [9, 9, 9]);
  const rows = await saved(chart(page, "seeds"), "CSV");
  assert.deepEqual(
    rows.map((row) => row.carbon_total_kg).toSorted(),
    summary
      .slice(27)
      .map((run) => run.carbon_total_kg)
      .toSorted(),
  );
  await page.getByLabel("Filter").fill("no such run");
  assert.match(await page.textContent(".pager"), /^0 runs matching, out of 30/);
});

test("a sweep: the unbeaten runs are marked, any figure can be drawn, and a run opens", async (t) => {
  const page = await open(t, sweep);
  const pointOf = (run) => [Number(run.wait_p95_s), Number(run.carbon_total_kg)];
  const beats = ([a, b], [c, d]) => a <= c && b <= d && (a < c || b < d);
  const rows = await saved(chart(page, "trade-off"), "CSV");
  assert.equal(rows.length, 30);
  for (const row of rows) assert.equal(row.unbeaten, String(!summary.some((run) => beats(pointOf(run), pointOf(row)))));

  await chart(page, "figure-by-setting").getByLabel("Figure").selectOption("Peak power");
  await chart(page, "figure-by-setting").getByLabel("Against").selectOption("policy");
  assert.deepEqual(await viewOf(page, "figure-by-setting"), [-0.5, 1.5]);
  assert.ok("peak_power_kw" in (await saved(chart(page, "figure-by-setting"), "CSV"))[0]);

  await page.getByRole("button", { name: "Show Scenario 5, seed 1 in detail" }).click();
  assertShows(
    await page.textContent('#detail .card[data-figure="grid_energy_kwh"] data'),
    Number(summary[16].grid_energy_kwh),
    "energy",
  );
  assert.deepEqual(await viewOf(page, "power"), [start_s, start_s + Number(summary[16].makespan_s)]);
});

test("a run without charts over time has its figures, and says why it has no more", async (t) => {
  const [file, runs] = study("wide", { sweep: { "topology.clusters[0].powerSource.pue": { from: 1, to: 40 } } });
  const page = await open(t, file);
  await page.getByRole("button", { name: "Show Scenario 1 in detail" }).click();
  assert.match(await page.innerText("#detail .notice"), /kept for 32 runs of this study, and this is not one/);
  const shown = await page.textContent('#detail .card[data-figure="grid_energy_kwh"] data');
  assertShows(shown, Number(runs[1].grid_energy_kwh), "energy");
});

test("names stay text, in the page and in its CSV, and warnings appear", async (t) => {
  const [file] = study("<b>x", {
    sweep: { [namePath]: [hostileName, "plain"], "topology.clusters[0].hosts[0].cpu.coreCount": [16] },
  });
  const page = await open(t, file);
  assert.equal(await page.title(), "<b>x · rackcast");
  assert.equal(await page.locator("img, b").count(), 0);
  assert.equal(await page.locator(`td[data-column="${namePath}"] span`).first().getAttribute("title"), hostileName);
  assert.equal((await saved(page.locator("#runs"), "CSV"))[0][namePath], `'${hostileName}`);
  assert.ok((await saved(chart(page, "hosts"), "CSV"))[0].first_host.startsWith(`'${hostileName}`));
  assert.match(await page.innerText("#warnings"), /fits? no host/);
  assert.match(await page.innerText("#answer .lead"), /never completed/);
});

test("a run in which nothing can run still has a page", async (t) => {
  write("tiny/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n0,0,999,2000,1\n");
  write("tiny/fragments.csv", "id,duration,cpu_usage\n0,1000,1\n");
  const [file] = study("nothing", { workloads: [{ type: "ComputeWorkload", pathToFile: "tiny" }] });
  const page = await open(t, file);
  assert.match(await page.innerText("#answer .lead"), /completed 0 of 1 task/);
  assert.doesNotMatch(await page.innerText("body"), /NaN|undefined|Infinity/);
});

test("a sweep fits a narrow screen", (t) => assertFitsNarrowScreen(t, sweep));
