import assert from "node:assert/strict";
import { test } from "node:test";
import { fittingTexts } from "./canvas_text.mjs";
import {
  comparedHistories,
  forecast,
  history,
  historyOf,
  oddSection,
  plannedForecast,
  historyStart_s as start_s,
  wideForecast,
} from "./examples.mjs";
import { assertClose, assertShows, chart, drag, drawnCharts, open, saved, viewOf } from "./support.mjs";

const day_s = 86400;
const [, metrics] = history();
const [, variants] = forecast("forecast", "EXPERIMENT.NUMCHUNKS=24,12");

test("a history: the metrics are the command's, each with its meaning", async (t) => {
  const page = await open(t, "history.html");
  assert.deepEqual(await drawnCharts(page), ["sypd", "wall-time", "timeline"]);
  for (const name of ["SYPD", "ASYPD", "CHSY", "JPSY"]) {
    assertShows(await page.textContent(`.card[data-figure="${name}"] data`), metrics[name], name);
    assert.match(await page.textContent(`.card[data-figure="${name}"] p`), /simulated year/i);
  }
  assert.match(await page.textContent('.card[data-figure="RSYPD"]'), /unknownNo TRANSFER or CLEAN job/);
  assert.equal(await page.getByRole("rowheader", { name: oddSection }).count(), 1);
});

test("a history: the outlier is marked, and the timeline zooms and has every job", async (t) => {
  const page = await open(t, "history.html");
  const speeds = await saved(chart(page, "sypd"), "CSV");
  assert.deepEqual(
    speeds.filter((row) => row.outlier === "true").map((row) => row.chunk),
    ["9"],
  );
  for (const { job, SYPD } of speeds)
    assert.equal(Number(SYPD), metrics.considered.find(({ name }) => name === job).SYPD);
  const uses = await saved(chart(page, "wall-time"), "CSV");
  assert.deepEqual(
    uses.slice(0, 2).map((row) => Number(row.wall_time_s)),
    [metrics.total_sim_run_time, metrics.total_sim_queue_time],
  );
  const bars = await saved(chart(page, "timeline"), "CSV");
  assert.deepEqual([bars.length, bars.some((row) => row.job === "'=cmd")], [49, true]);
  const [from, to] = await viewOf(page, "timeline");
  assert.equal(from, start_s);
  await drag(page, "timeline", 0.5, 0.75);
  assert.deepEqual(
    (await viewOf(page, "timeline")).map((time_s) => ((time_s - from) / (to - from)).toFixed(2)),
    ["0.50", "0.75"],
  );
  const inView = (await saved(chart(page, "timeline"), "CSV")).map((row) => Number(row.job.split("_")[3]));
  assert.deepEqual([Math.min(...inView), Math.max(...inView)], [13, 18]);
});

test("a history that fails for two days, completes on the third and fails on the fourth spans four days", async (t) => {
  const attempt = (chunk, day, status) => [
    `x_20000101_m_${chunk}_SIM`,
    "",
    start_s + day * day_s,
    start_s + (day + 1) * day_s,
    status,
  ];
  const attempts = [
    attempt(1, 0, "FAILED"),
    attempt(1, 1, "FAILED"),
    attempt(1, 2, "COMPLETED"),
    attempt(2, 3, "FAILED"),
  ];
  const page = await open(t, historyOf("failing", "name,submit,start,finish,status", attempts)[0]);
  assert.match(await page.innerText(".lead"), /^The experiment took 4\sdays\./);
  // Without submit times the queueing is unknown, not 0, and the notes on the figures say what else is.
  const uses = await saved(chart(page, "wall-time"), "CSV");
  assert.deepEqual(
    uses.map((row) => row.wall_time_s),
    [`${day_s}`, "", "0", "", `${3 * day_s}`],
  );
  assert.match(await page.innerText("#jobs .panel:has(table) >> nth=-1"), /unknown where a job has no submit time/);
  assert.match(await page.innerText("#answer ul.notice"), /ASYPD is unknown/);
});

test("a history: lost time, wasted attempts and the slowest chunks", async (t) => {
  comparedHistories();
  const page = await open(t, "retried.html");
  const shares = await page.locator("#losses tr[data-figure] td:last-child").allTextContents();
  assert.deepEqual(shares, ["75.0%", "0.0%", "1.5%", "8.0%", "15.5%"]);
  assert.match(await page.textContent("#wasted"), /^1 attempt .* 25\smin of run time and 40\score\sh\.$/);
  const names = (table) => page.getByRole("region", { name: table }).getByRole("rowheader").allTextContents();
  assert.deepEqual(await names("The jobs that lost most"), ["x_20000101_m_2_SIM"]);
  assert.deepEqual(await names("The slowest chunks"), ["x_20000101_m_2_SIM", "x_20000101_m_1_SIM"]);
});

test("histories side by side have the command's figures", async (t) => {
  const [file, rows] = comparedHistories();
  const page = await open(t, file);
  assert.match(await page.textContent(".lead"), /fastest in history\.csv.*slowest in retried\.csv/);
  const values = (section, row) =>
    page
      .locator(`#${section} tbody tr >> nth=${row}`)
      .locator("data")
      .evaluateAll((all) => all.map(({ value }) => Number(value)));
  for (const [index, row] of rows.entries()) {
    assert.deepEqual((await values("figures", index)).slice(0, 3), [row.SY, row.Parallelization, row.SYPD]);
    assert.deepEqual(await values("losses", index), Object.values(row.lost_time));
  }
});

test("the figures of the opening sentence agree, for an ensemble and without outliers", async (t) => {
  const jobs = ["a", "b", "c"].flatMap((member) =>
    Array.from({ length: 12 }, (_, chunk) => {
      const start = start_s + chunk * 30000;
      return [
        `x_20000101_${member}_${chunk + 1}_SIM`,
        start,
        start,
        start + (member === "b" && chunk === 4 ? 29000 : 7200 + chunk),
      ];
    }),
  );
  for (const options of [[], ["--drop-outliers"]]) {
    const [file, { SYPD }] = historyOf("ensemble", "name,submit,start,finish", jobs, ...options);
    const lead = await (await open(t, file)).innerText(".lead");
    const [, years, running, speed] = lead.match(
      /simulated ([\d.]+) years in ([\d.]+\s\w+) of running, which is ([\d.]+) simulated years a day for each member/,
    );
    assertClose(Number(speed), SYPD, "the speed", 0.005);
    assertClose((years / Number.parseFloat(running)) * (running.endsWith("h") ? 24 : 1), SYPD, "the quotient", 0.01);
    assert.equal(/Without the outliers/.test(lead), options.length > 0);
    assert.match(lead, /^The ensemble of 3 members/);
  }
});

test("a forecast: the range is the command's, and each variant has its run", async (t) => {
  const page = await open(t, "forecast.html");
  assert.deepEqual(await drawnCharts(page), ["range", "sypd", "wall-time", "timeline"]);
  assert.match(await page.textContent(".lead"), /fastest is variant 1 \(NUMCHUNKS 12\)/);
  for (const name of ["wall_days", "SYPD", "Billed_core_hours"]) {
    const shown = await page.locator(`tr[data-figure="${name}"] data`).allTextContents();
    for (const [index, variant] of variants.entries()) {
      assertShows(shown[index], variant.metrics[name].median * (name === "wall_days" ? 86400 : 1), name);
    }
  }
  const ranges = await saved(chart(page, "range"), "CSV");
  assert.deepEqual(
    ranges.map((row) => [row.calendar_days_low, row.calendar_days_median, row.calendar_days_high].map(Number)),
    variants.map(({ metrics: { calendar_days: days } }) => [days.low, days.median, days.high]),
  );
  assert.equal((await saved(chart(page, "timeline"), "CSV")).length, 24);
  await page.getByLabel("Variant", { exact: true }).selectOption({ index: 0 });
  assert.equal((await saved(chart(page, "timeline"), "CSV")).length, 48);
});

test("a forecast: the rest of an experiment has a date, and the best variant is the headline", async (t) => {
  const [file, planned] = plannedForecast();
  const page = await open(t, file);
  const minute = new Date(planned[1].progress.finish.median * 1000).toISOString().slice(11, 16);
  const lead = await page.textContent(".lead");
  assert.match(lead, /^As of 7 Jan 2025, 04:20 UTC, the experiment has done 10 of 24 jobs/);
  assert.ok(lead.includes(`end around 7 Jan 2025, ${minute} UTC. The cheapest that fits is variant 1`), lead);
  const cells = (key) => page.locator(`tr[data-figure="${key}"] td.number`).allTextContents();
  assert.deepEqual(await cells("fits"), ["no", "yes, best"]);
  assert.deepEqual(await cells("cores"), ["96", "192"]);
  assert.deepEqual(await cells("wallclock_s"), ["08:00", "08:00"]);
  const cost = planned[1].metrics.Occupied_core_hours;
  const [low, high] = (await page.textContent('.card[data-figure="Occupied_core_hours"] strong')).split(" to ");
  assertShows(low, cost.low, "low");
  assertShows(high.replaceAll("\u00a0", " "), cost.high, "high");
  // The duration has no range, and must not be drawn with one from 0.
  assert.equal(await page.textContent('.card[data-figure="wall_days"] strong'), "");
});

test("a forecast: tied variants are called so, those that fail are marked, and a chart has one unit", async (t) => {
  const [file, wide] = wideForecast();
  const page = await open(t, file);
  const lead = await page.innerText(".lead");
  assert.match(lead, /are tied/);
  assert.doesNotMatch(lead, /fastest/);
  const mark = `(${wide[1].completed} of ${wide[1].runs} completed)`;
  assert.ok(wide[1].completed < wide[1].runs / 2 && (await fittingTexts(page)).join(" ").includes(mark));
  await page.getByLabel("Variant", { exact: true }).selectOption({ index: 1 });
  for (const name of ["sypd", "wall-time", "timeline"])
    assert.ok((await chart(page, name).innerText()).includes(mark), name);
  assert.equal((await saved(chart(page, "timeline"), "CSV")).fileName, "x-variant-1-timeline.csv");

  const lengths = await open(t, forecast("lengths", "EXPERIMENT.NUMCHUNKS=2,120")[0]);
  const medians = (await fittingTexts(lengths)).filter((text) => /^[\d.]+\s(h|days)$/.test(text));
  assert.deepEqual(
    medians.map((text) => text.split(/\s/)[1]),
    ["days", "days"],
  );
});

test("a forecast of which no run completes gives that as the reason for its unknown figures", async (t) => {
  const page = await open(t, forecast("short", "JOBS.SIM.WALLCLOCK=08:00,00:10")[0]);
  assert.match(await page.innerText('tr[data-figure="SYPD"] td >> nth=-1'), /^unknown\s+No run completed/);
});
