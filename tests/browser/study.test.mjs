import assert from "node:assert/strict";
import { test } from "node:test";
import { fittingTexts } from "./canvas_text.mjs";
import {
  capacityPath,
  carbonPath,
  coresPath,
  countPath,
  regions,
  singleRun,
  studyStart_s as start_s,
  study,
  sweepWithSeeds,
  sweepWithSmallHosts,
} from "./examples.mjs";
import {
  assertClose,
  assertShows,
  cells,
  chart,
  drag,
  drawnCharts,
  hostileName,
  meansOf,
  open,
  rackcast,
  saved,
  shownScenarios,
  viewOf,
  write,
} from "./support.mjs";

const namePath = "topology.clusters[0].hosts[0].name";
const carbon = "carbon_net_kg";
const energy = "grid_energy_net_kwh";
const [single, [figures]] = singleRun();
const [sweep, summary] = sweepWithSeeds();
const [byRegion, regionRuns] = regions();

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

test("one run: a saved file holds what is in view, and names its run", async (t) => {
  const page = await open(t, single);
  await drag(page, "power", 0.25, 0.5);
  const [from, to] = await viewOf(page, "power");
  const rows = await saved(chart(page, "power"), "CSV");
  const [first, last] = [rows[0], rows.at(-1)].map((row) => Date.parse(row.start_utc) / 1000);
  assert.ok(
    first <= from && from < first + Number(rows[0].length_s) && last < to && to <= last + Number(rows[0].length_s),
  );
  assert.deepEqual(
    [rows.fileName, rows[0].report, rows[0].scenario],
    ["single-scenario-0-seed-0-power.csv", "single", "0"],
  );
  assert.equal((await saved(chart(page, "power"), "PNG")).fileName, "single-scenario-0-seed-0-power.png");
  assert.ok((await fittingTexts(page)).includes("Power and carbon intensity · single · Scenario 0"));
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

test("a sweep: the headline and the table are means over the seeds, against the baseline", async (t) => {
  rackcast("report", "output/sweep", "--baseline", `${countPath}=24`);
  const page = await open(t, sweep);
  const comparisons = ["figure-by-setting", "trade-off", "best", "spread", "seeds"];
  assert.deepEqual(await drawnCharts(page), [...comparisons, "power", "tasks", "utilization", "hosts", "waits"]);
  const means = meansOf(summary, carbon);
  assertShows(await page.textContent(`#headlines [data-figure="${carbon}"] data`), Math.min(...means), "the lowest");
  assert.match(
    await page.textContent("#answer .lead"),
    new RegExp(`^Scenario ${means.indexOf(Math.min(...means))} \\(policy: `),
  );
  assert.equal(await page.locator('[data-figure*="cost"], [data-column*="cost"]').count(), 0);
  for (const name of [carbon, energy, "wait_p95_s"]) {
    const unit = await page.textContent(`thead [data-column="${name}"] small`);
    const shown = await cells(page, name);
    assert.equal(shown.length, 10);
    for (const [scenario, text] of shown.entries())
      assertShows(`${text} ${unit}`, meansOf(summary, name)[scenario], name);
  }
  const changes = await page.locator(`td[data-column="${energy}"] .change`).allTextContents();
  const withChanges = summary.map((run) => {
    const baseline = summary.find(
      (other) => other[countPath] === "24" && other.seed === run.seed && other.policy === run.policy,
    );
    return { ...run, change: 100 * (run[energy] / baseline[energy] - 1) };
  });
  for (const [scenario, percent] of meansOf(withChanges, "change").entries()) {
    assert.ok(
      Math.abs(Number(changes[scenario].replace("−", "-").replace(/[%≈]/g, "")) - percent) <= 0.051,
      changes[scenario],
    );
  }
});

test("a sweep: a mean has Student's interval, and is of all seeds whatever the filter", async (t) => {
  const page = await open(t, sweep);
  const values = summary.slice(0, 3).map((run) => Number(run[carbon]));
  const [mean] = meansOf(summary, carbon);
  const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / 2);
  // This limit lies between the seeds of scenario 0.
  await page.getByLabel("Filter").fill(`scenario=0 ${carbon}<${(mean + Math.max(...values)) / 2}`);
  const rows = await saved(chart(page, "seeds"), "CSV");
  assert.deepEqual(
    rows.map((row) => Number(row[`${carbon}_of_seed`])),
    values,
  );
  assertClose(Number(rows[0][carbon]), mean, "the mean");
  assertClose(Number(rows[0][`${carbon}_high`]), mean + (4.30265272975 * deviation) / Math.sqrt(3), "its interval");
  assert.match(await page.textContent(`td[data-column="${carbon}"] .margin`), /^± \d/);
});

test("a sweep: sorting and paging, with units as quantities", async (t) => {
  const page = await open(t, byRegion);
  const byCarbon = regionRuns.toSorted((one, other) => one[carbon] - other[carbon]).map((run) => Number(run.scenario));
  const heading = page.locator(`th[data-column="${carbon}"] button`);
  await heading.press("Enter");
  assert.deepEqual(await shownScenarios(page), byCarbon.slice(0, 24));
  await page.getByRole("button", { name: "Next" }).click();
  assert.deepEqual(await shownScenarios(page), byCarbon.slice(24, 48));
  await heading.click();
  assert.equal(regionRuns[(await shownScenarios(page))[0]][carbon], regionRuns[byCarbon.at(-1)][carbon]);
  await page.getByLabel("Filter").fill("zone-7- policy=Mem");
  await page.locator(`th[data-column="${capacityPath}"] button`).click();
  assert.deepEqual(await cells(page, capacityPath), ["0", "20", "100"]);
});

test("a sweep: the unbeaten scenarios are marked, any figure can be drawn, and a run opens", async (t) => {
  const page = await open(t, sweep);
  const points = meansOf(summary, "wait_p95_s").map((wait, scenario) => [wait, meansOf(summary, carbon)[scenario]]);
  const beats = ([a, b], [c, d]) => a <= c && b <= d && (a < c || b < d);
  const rows = await saved(chart(page, "trade-off"), "CSV");
  assert.equal(rows.length, 10);
  for (const row of rows)
    assert.equal(row.unbeaten, String(!points.some((point) => beats(point, points[row.scenario]))));

  await chart(page, "figure-by-setting").getByLabel("Figure").selectOption("Peak power, change");
  await chart(page, "figure-by-setting").getByLabel("Against").selectOption("policy");
  assert.deepEqual(await viewOf(page, "figure-by-setting"), [-0.5, 1.5]);
  const drawn = await saved(chart(page, "figure-by-setting"), "CSV");
  assert.equal(drawn.fileName, "sweep-figure-by-setting-peak_power_kw_change_pct.csv");
  assert.ok("peak_power_kw_change_pct" in drawn[0]);

  await page.getByRole("button", { name: "Show Scenario 5 in detail" }).click();
  await page.getByLabel("Seed", { exact: true }).selectOption("1");
  assertShows(
    await page.textContent(`#detail .card[data-figure="${energy}"] data`),
    Number(summary[16][energy]),
    "energy",
  );
  assert.deepEqual(await viewOf(page, "power"), [start_s, start_s + Number(summary[16].makespan_s)]);
});

test("a run in which tasks fit no host is marked, and is neither a headline, nor best, nor unbeaten", async (t) => {
  const [file, runs] = sweepWithSmallHosts();
  const page = await open(t, file);
  const isSmall = (scenario) => runs[scenario][coresPath] === "8";
  const means = meansOf(runs, carbon);
  assert.ok(isSmall(means.indexOf(Math.min(...means))));
  const lowest = Math.min(...means.filter((_, scenario) => !isSmall(scenario)));
  assertShows(await page.textContent(`#headlines [data-figure="${carbon}"] data`), lowest, "the lowest carbon");
  const recommended = (await page.locator("#headlines button").allTextContents()).map((text) => text.split(" ")[1]);
  const dots = await saved(chart(page, "trade-off"), "CSV");
  recommended.push(...dots.filter((row) => row.unbeaten === "true").map((row) => row.scenario));
  recommended.push(...(await saved(chart(page, "best"), "CSV")).map((row) => row.scenario));
  assert.ok(recommended.length > 4 && !recommended.some(isSmall));
  for (const row of dots) assert.equal(row.tasks_fit_no_host, String(isSmall(row.scenario)));
  assert.equal(await page.locator("#runs tbody th", { hasText: "tasks fit no host" }).count(), 4);
  await page.getByRole("button", { name: "Show Scenario 0 in detail" }).click();
  assert.match(await page.innerText("#detail .lead"), /tasks fit no host/);
});

test("the best run of each region and the spread over regions follow the baseline that the reader chooses", async (t) => {
  const page = await open(t, byRegion);
  await page.getByText("Choose another baseline").click();
  await page.locator("#baseline").getByLabel("policy").selectOption("Mem");
  await page.locator("#baseline").getByLabel("battery.capacity").selectOption({ index: 1 });
  assert.match(await page.innerText("#answer"), /only in having policy = Mem and battery.capacity = 0\skWh/);
  const inRegion = (file) => regionRuns.filter((run) => run[carbonPath] === file);
  const changeOf = (run) => 100 * (run[carbon] / inRegion(run[carbonPath])[0][carbon] - 1);

  const best = await saved(chart(page, "best"), "CSV");
  assert.equal(new Set(best.map((row) => row[carbonPath])).size, 20);
  for (const row of best)
    assert.equal(Number(row[carbon]), Math.min(...inRegion(row[carbonPath]).map((run) => run[carbon])));

  const boxes = await saved(chart(page, "spread"), "CSV");
  assert.equal(boxes.length, 5);
  for (const box of boxes) {
    const own = regionRuns.filter((run) => run.policy === box.policy && run[capacityPath] === box[capacityPath]);
    const changes = own.map(changeOf).sort((one, other) => one - other);
    assertClose(Number(box.min), changes[0], "min");
    assertClose(Number(box.p25), 0.25 * changes[4] + 0.75 * changes[5], "p25");
    assertClose(Number(box.median), (changes[9] + changes[10]) / 2, "median");
    assert.equal(Number(box.below_zero), changes.filter((change) => change < 0).length);
  }
});

test("runs are compared on equal terms, and the page says for which span", async (t) => {
  const page = await open(t, byRegion);
  const [, span] = (await page.innerText("#terms")).match(/equal terms.* the same ([\d.]+\sdays)/);
  assertShows(span, Math.max(...regionRuns.map((run) => run.makespan_s)), "the span");
  assert.match(await page.innerText("#answer .lead"), /the lowest net carbon/);
  // Neither waiting nor a battery without losses changes the net energy, though they change its last digits.
  assert.match(await page.innerText("#headlines"), /Net grid energy\s+\d+\skWh\s+The same in every run/);
});

test("the runs behind the headlines and the unbeaten ones have charts", async (t) => {
  const page = await open(t, byRegion);
  for (const link of await page.locator("#headlines button").all()) {
    await link.click();
    assert.equal(await chart(page, "power").count(), 1, await link.textContent());
  }
  const charted = await page.getByLabel("Run", { exact: true }).innerText();
  const front = (await saved(chart(page, "trade-off"), "CSV")).filter((row) => row.unbeaten === "true");
  assert.notEqual(front.length, 0);
  for (const { scenario } of front.slice(0, 10)) assert.ok(charted.includes(`Scenario ${scenario} `), scenario);
});

test("a swept object is labelled by what differs, and a named list by its label", async (t) => {
  const modelPath = "topology.clusters[0].hosts[0].cpuPowerModel";
  const models = ["sqrt", "cubic"].map((modelType) => ({ modelType, idlePower: 80, maxPower: 350 }));
  const rows = [
    { size: "small", [countPath]: 16, "topology.clusters[0].powerSource.pue": 1.5 },
    { size: "large", [countPath]: 32, "topology.clusters[0].powerSource.pue": 1.2 },
  ];
  const page = await open(t, study("named", { sweep: { [modelPath]: models, size: { rows } } })[0]);
  assert.deepEqual(await cells(page, modelPath), ["sqrt", "sqrt", "cubic", "cubic"]);
  assert.deepEqual(
    [await cells(page, "size"), await cells(page, countPath)],
    [["small", "large", "small", "large"], []],
  );
  await page.getByLabel("Filter").fill("cpuPowerModel=cubic pue<1.3");
  assert.deepEqual(await shownScenarios(page), [3]);
});

test("the table marks the runs with charts, and any other shows the command that adds them", async (t) => {
  const page = await open(t, byRegion);
  const rows = page.locator("#runs tbody th");
  const isCharted = page.getByRole("img", { name: "has charts" });
  await rows.filter({ has: isCharted }).first().getByRole("button").click();
  await chart(page, "power").waitFor();
  const link = rows.filter({ hasNot: isCharted }).first().getByRole("button");
  const scenario = await link.textContent();
  await link.click();
  assert.equal(await page.innerText("#detail .notice code"), `rackcast run EXPERIMENT --scenario ${scenario}`);
  assertShows(
    await page.textContent(`#detail .card[data-figure="${energy}"] data`),
    Number(regionRuns[scenario][energy]),
    "energy",
  );
  rackcast("run", "regions.json", "--scenario", scenario, "--summary-only");
  await page.waitForURL(new RegExp(`scenario=${scenario}`));
  await page.reload();
  await chart(page, "power").waitFor();
});

test("the run in detail follows the filter and keeps its zoom, and the address keeps both", async (t) => {
  const page = await open(t, sweep);
  await drag(page, "power", 0.25, 0.5);
  const view = await viewOf(page, "power");
  await page.getByLabel("Filter").fill("policy=Timeshift hosts>=24");
  assert.equal(await page.innerText("#detail .stack > .note strong"), "Scenario 8, seed 0");
  await page.getByLabel("Run", { exact: true }).selectOption({ index: 4 });
  await page.waitForURL(/scenario=9.*seed=1/);
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await chart(page, "power").locator(".u-over").waitFor();
    assert.equal(await page.innerText("#detail .stack > .note strong"), "Scenario 9, seed 1");
    assert.deepEqual([await viewOf(page, "power"), await shownScenarios(page)], [view, [8, 9]]);
  }
});

test("a double-click on a dot shows all, and opens no run", async (t) => {
  const page = await open(t, `${sweep}#filter=scenario%3D3`);
  await page.clock.install();
  const plot = chart(page, "trade-off");
  const whole = await viewOf(page, "trade-off");
  await plot.getByRole("button", { name: "Zoom in" }).click();
  await plot.locator(".u-over").dblclick();
  await page.clock.runFor(1000);
  assert.deepEqual([await viewOf(page, "trade-off"), await page.locator("#detail select:focus").count()], [whole, 0]);
  await plot.locator(".u-over").click();
  await page.locator("#detail select:focus").waitFor();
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
  assert.match(await page.innerText("#answer .lead"), /none can be recommended/);
});

test("a run in which nothing can run still has a page", async (t) => {
  write("tiny/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n0,0,999,2000,1\n");
  write("tiny/fragments.csv", "id,duration,cpu_usage\n0,1000,1\n");
  const [file] = study("nothing", { workloads: [{ type: "ComputeWorkload", pathToFile: "tiny" }] });
  const page = await open(t, file);
  assert.match(await page.innerText("#answer .lead"), /completed 0 of 1 task/);
  assert.doesNotMatch(await page.innerText("body"), /NaN|undefined|Infinity/);
});
