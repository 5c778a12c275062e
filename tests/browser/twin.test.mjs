import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertShows, chart, drawnCharts, open, rackcast, readCsv, saved, write } from "./support.mjs";

const oddUser = "=1+1</script><img src=x onerror=alert(1)>";
const stamp = (time_s) => new Date((1735689600 + time_s) * 1000).toISOString().slice(0, 19);

// Two users take turns to submit an hour's job every 50 minutes, and one node runs the jobs in order.
const jobs = Array.from({ length: 300 }, (_, job) => {
  const times = [3000 * job, 3600 * job, 3600 * (job + 1)].map(stamp).join("|");
  return `${job + 1}|${job % 2 ? oddUser : "ann"}|${times}|1|4|02:00:00\n`;
});
write("jobs.txt", `JobID|User|Submit|Start|End|NNodes|NCPUS|Timelimit\n${jobs.join("")}`);
write("associations.txt", "Account|User\n");

function twin(folder, nodes) {
  write("slurm.conf", `ClusterName=demo\nNodeName=n[1-${nodes}] CPUs=4\nPartitionName=main Nodes=ALL Default=YES\n`);
  const files = ["jobs.txt", "--conf", "slurm.conf", "--associations", "associations.txt"];
  return JSON.parse(rackcast("twin", ...files, "--core-speed", "2000", "-o", folder, "--json"));
}

test("a twin's page opens on the verdict, and its charts add up to the statement", async (t) => {
  const statement = twin("wrong", 2);
  const page = await open(t, "wrong/report.html");
  assert.match(await page.textContent(".lead"), /^The twin is poor\..*Do not trust its what-ifs\.$/);
  assert.match(await page.textContent("#answer .notice"), /made without --qos/);
  assert.deepEqual(await drawnCharts(page), ["twin-by-time", "twin-by-class", "twin-by-user"]);
  for (const key of ["recorded", "twin"]) {
    assertShows(await page.textContent(`.card[data-figure="${key}"] data`), statement[key].wait_mean_s, key);
    for (const name of ["twin-by-time", "twin-by-class", "twin-by-user"]) {
      const rows = await saved(chart(page, name), "CSV");
      const sum_s = rows.reduce((sum, row) => sum + row.tasks * row[`${key}_wait_mean_s`], 0);
      assertClose(sum_s / statement.tasks_test, statement[key].wait_mean_s, name);
    }
  }
  const holders = await page.locator("#error-holders tbody th").allTextContents();
  assert.deepEqual(holders.sort(), [oddUser, "ann"]);
});

test("a what-if shows who gains and who loses against the baseline", async (t) => {
  twin("right", 1);
  const associations = [{ account: "root", user: "ann", priority: 1 }];
  write("right/what-if.json", {
    importFrom: "experiment.json",
    allocationPolicies: [{ type: "slurm", associations, priority: { weightAssoc: 0 } }],
    sweep: { "allocationPolicy.priority.weightAssoc": [0, 1000] },
  });
  rackcast("run", "right/what-if.json", "--summary-only");
  const page = await open(t, "output/twin/report.html");
  assert.match(await page.textContent("#groups .lead"), /users, 1 waits less than in scenario 0, 1 longer, and 0/);
  assert.deepEqual(await page.locator("#groups tbody th").allTextContents(), ["ann", oddUser]);
  const [gainer] = await saved(chart(page, "groups"), "CSV");
  const [before, after] = readCsv("output/twin/groups.csv").filter(({ name }) => name === "ann");
  assertClose(Number(gainer.baseline_wait_mean_s), Number(before.wait_mean_s), "the baseline", 1e-6);
  assertClose(Number(gainer.wait_mean_s), Number(after.wait_mean_s), "the what-if", 1e-6);
  assert.doesNotMatch(await page.textContent("#groups .lead"), /Less work/);
});

test("the page for a purchase sets the recorded wait beside the simulated ones", async (t) => {
  twin("priced", 1);
  const host = "topology.clusters[0].hosts[0]";
  write("priced/offer.json", {
    importFrom: "experiment.json",
    name: "offer",
    sweep: { [`${host}.purchasePrice`]: [8000], [`${host}.count`]: [1, 2] },
  });
  rackcast("run", "priced/offer.json", "--summary-only");
  const page = await open(t, "output/offer/report.html");
  // The 288th of the 300 jobs is at the 95th percentile of those after the warm start, and waits 287 × 10 minutes.
  assert.match(await page.innerText("#assumptions"), /In the log, 95% of the tasks started within 47\.8\d*\sh;/);
});

test("a what-if that cuts jobs off does not pass for a gain", async (t) => {
  twin("cut", 1);
  write("cut/what-if.json", {
    importFrom: "experiment.json",
    name: "cut",
    sweep: { "allocationPolicy.partitions[0].maxTime": ["30 d", "1 s"] },
  });
  rackcast("run", "cut/what-if.json", "--summary-only");
  const page = await open(t, "output/cut/report.html");
  const cut = readCsv("output/cut/summary.csv")[1].tasks_terminated;
  assert.match(await page.textContent("#groups .lead"), new RegExp(`Less work is done.* is ${cut}, against 0 in`));
});
