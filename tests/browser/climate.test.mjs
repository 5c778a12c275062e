import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertFitsNarrowScreen,
  assertShows,
  chart,
  drag,
  drawnCharts,
  open,
  rackcast,
  saved,
  viewOf,
  write,
} from "./support.mjs";

const start_s = Date.UTC(2025, 0, 6) / 1000;
const oddSection = "</SCRIPT><!--<I>";
const jobs = ["name,section,submit,start,finish,energy"];
for (let chunk = 1; chunk <= 24; ++chunk) {
  const submit = start_s + (chunk - 1) * 20000;
  const finish = submit + 100 * chunk + (chunk === 9 ? 12000 : 3600 + 37 * (chunk % 5));
  jobs.push(`x_20000101_m_${chunk}_SIM,SIM,${submit},${submit + 100 * chunk},${finish},9000000`);
  jobs.push(`x_20000101_m_${chunk}_POST,POST,${finish},${finish + 60},${finish + 500},`);
}
jobs.push(`=cmd,${oddSection},${start_s},${start_s},${start_s + 50},`);
write("jobs.csv", jobs.join("\n"));
const metrics = JSON.parse(
  rackcast(
    "metrics",
    "jobs.csv",
    "--chunk-size=1",
    "--chunk-unit=month",
    "--processors=96",
    "--json",
    "--report=history.html",
  ),
);

write("x/conf/main.yml", {
  DEFAULT: { EXPID: "x", HPCARCH: "hpc" },
  EXPERIMENT: { DATELIST: "20000101", MEMBERS: "m", NUMCHUNKS: 12, CHUNKSIZEUNIT: "month" },
  PLATFORMS: { HPC: { TYPE: "slurm", MAX_WALLCLOCK: "48:00" } },
  JOBS: {
    SIM: { RUNNING: "chunk", DEPENDENCIES: "SIM-1", WALLCLOCK: "08:00", PROCESSORS: 96 },
    POST: { RUNNING: "chunk", DEPENDENCIES: "SIM", WALLCLOCK: "01:00" },
  },
});
const { variants } = JSON.parse(
  rackcast(
    "forecast",
    "x",
    "--history=jobs.csv",
    "--set=EXPERIMENT.NUMCHUNKS=24,12",
    "--json",
    "--report=forecast.html",
  ),
);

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
});

test("a forecast: the range is the command's, and each variant has its run", async (t) => {
  const page = await open(t, "forecast.html");
  assert.deepEqual(await drawnCharts(page), ["range", "sypd", "wall-time", "timeline"]);
  assert.match(await page.textContent(".lead"), /fastest variant \(NUMCHUNKS 12\)/);
  for (const name of ["wall_days", "SYPD", "Billed_core_hours"]) {
    const shown = await page.locator(`tr[data-figure="${name}"] data`).allTextContents();
    for (const [index, variant] of variants.entries()) {
      assertShows(shown[index], variant.metrics[name].median * (name === "wall_days" ? 86400 : 1), name);
    }
  }
  const ranges = await saved(chart(page, "range"), "CSV");
  assert.deepEqual(
    ranges.map((row) => ({
      p05: Number(row.wall_days_p05),
      median: Number(row.wall_days_median),
      p95: Number(row.wall_days_p95),
    })),
    variants.map((variant) => variant.metrics.wall_days),
  );
  assert.equal((await saved(chart(page, "timeline"), "CSV")).length, 24);
  await page.getByLabel("Variant", { exact: true }).selectOption({ index: 0 });
  assert.equal((await saved(chart(page, "timeline"), "CSV")).length, 48);
});

test("a history fits a narrow screen", (t) => assertFitsNarrowScreen(t, "history.html"));
test("a forecast fits a narrow screen", (t) => assertFitsNarrowScreen(t, "forecast.html"));
