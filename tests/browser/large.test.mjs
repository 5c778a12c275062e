// Studies of which a page cannot hold every figure of every run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, chart, open, rackcast, readCsv, saved, sizeOf, write } from "./support.mjs";

const carbon = "carbon_net_kg";
const source = "topology.clusters[0].powerSource";
const [countPath, puePath, pricePath] = [
  "topology.clusters[0].hosts[0].count",
  `${source}.pue`,
  `${source}.pricePerKwh`,
];
const idlePath = "topology.clusters[0].hosts[0].cpuPowerModel.idlePower";

rackcast("init", ".");
const ids = [0, 1, 2, 3];
write(
  "few/tasks.csv",
  [
    "id,submission_time,cpu_count,cpu_capacity,mem_capacity",
    ...ids.map((id) => `${id},2024-06-03T00:00:00Z,32,64000,1`),
  ].join("\n"),
);
write(
  "few/fragments.csv",
  ["id,duration,cpu_usage", ...ids.map((id) => `${id},${600000 * (id + 1)},50000`)].join("\n"),
);

test("the best runs and the spread are of all runs, against any baseline, where other figures are a sample", async (t) => {
  const sweep = {
    [puePath]: { from: 1, to: 1.99, step: 0.01 },
    [idlePath]: { from: 1, to: 150 },
    [countPath]: [1, 2, 3],
  };
  sweep[pricePath] = { of: puePath, times: 0.1 };
  const workloads = [{ type: "ComputeWorkload", pathToFile: "few" }];
  write("large.json", { name: "large", topologies: [{ pathToFile: "topology.json" }], workloads, sweep });
  rackcast("run", "large.json", "--summary-only");
  const summary = readCsv("output/large/summary.csv");
  assert.ok(sizeOf("output/large/report.html") < 10e6);

  const page = await open(
    t,
    `output/large/report.html#baseline.${countPath}=3&best.for each=pue&spread.over=idlePower&filter=count=1`,
  );
  assert.match(await page.innerText("#part"), /to seven digits for all its runs.*only for a sample/);
  assert.match(await page.innerText(".pager"), /of 15,000 runs matching, out of 45,000/);
  const best = await saved(chart(page, "best"), "CSV");
  // The first run of each PUE has one host and the least idle power.
  assert.deepEqual(
    best.map((row) => Number(row.scenario)),
    Array.from({ length: 100 }, (_, pue) => 450 * pue),
  );
  for (const row of best) assertClose(Number(row[carbon]), Number(summary[row.scenario][carbon]), "the best", 1e-6);

  const boxes = await saved(chart(page, "spread"), "CSV");
  const changes = Array.from(
    { length: 150 },
    (_, idle) => 100 * (summary[3 * idle][carbon] / summary[3 * idle + 2][carbon] - 1),
  );
  const box = boxes.find((row) => row[puePath] === "1");
  assert.deepEqual([boxes.length, box.rows], [100, "150"]);
  assertClose(Number(box.min), Math.min(...changes), "min", 1e-4);
  assertClose(Number(box.max), Math.max(...changes), "max", 1e-4);

  await page.getByLabel("Filter").fill("grid_energy_kwh>0");
  assert.match(await page.innerText("#filter-remarks"), /has grid_energy_kwh for only [\d,]+ runs/);
});

test("a study whose settings alone would overfill the page shows a part, and headlines of all runs", async (t) => {
  const names = Array.from({ length: 6500 }, (_, index) => `${index}${"<".repeat(190)}`);
  const rows = names.map((design, index) => ({ design, [puePath]: 1 + ((index + 1234) % 6500) / 6500 }));
  const workloads = [{ type: "ComputeWorkload", pathToFile: "few" }];
  write("wordy.json", {
    name: "wordy",
    topologies: [{ pathToFile: "topology.json" }],
    workloads,
    sweep: { design: { rows } },
  });
  rackcast("run", "wordy.json", "--summary-only");
  assert.ok(sizeOf("output/wordy/report.html") < 10e6);
  const page = await open(t, "output/wordy/report.html#sort=carbon_net_kg");
  assert.match(await page.innerText("#part"), /holds [\d,]+ of the 6,500 runs/);
  assert.match(await page.innerText("#answer .lead"), /^Scenario 5266 has the lowest/);
  const [lowest] = await saved(page.locator("#runs"), "CSV");
  const summary = readCsv("output/wordy/summary.csv");
  assert.deepEqual([lowest.scenario, lowest[carbon]], ["5266", summary[5266][carbon]]);
  assertClose(
    Number(lowest[`${carbon}_change_pct`]),
    100 * (summary[5266][carbon] / summary[0][carbon] - 1),
    "its change",
  );
  assert.equal(await chart(page, "power").count(), 1);
});
