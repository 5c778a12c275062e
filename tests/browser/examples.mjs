// One page of each kind, made from inputs that the tests write themselves. Each function returns the page's file.
import { rackcast, readCsv, write } from "./support.mjs";

export const countPath = "topology.clusters[0].hosts[0].count";
export const capacityPath = "topology.clusters[0].battery.capacity";
export const carbonPath = "topology.clusters[0].powerSource.carbonTracePath";
export const coresPath = "topology.clusters[0].hosts[0].cpu.coreCount";
// When the first task of the example is submitted.
export const studyStart_s = Date.UTC(2024, 5, 3, 0, 20, 9) / 1000;

rackcast("init", ".");

/** The page and the rows of the summary. */
export function study(name, keys) {
  const workloads = [{ type: "ComputeWorkload", pathToFile: "workload", memoryUnit: "MiB", deferAll: true }];
  write(`${name}.json`, { name, topologies: [{ pathToFile: "topology.json" }], workloads, ...keys });
  rackcast("run", `${name}.json`, "--summary-only");
  return [`output/${name}/report.html`, readCsv(`output/${name}/summary.csv`)];
}

const battery = { capacity: 40, chargingSpeed: 8000, batteryPolicy: { type: "single", carbonThreshold: 250 } };
const allocationPolicies = ["Mem", "Timeshift"].map((policyName) => ({ type: "prefab", policyName }));

export function singleRun() {
  const sweep = { "topology.clusters[0].battery": [battery], "topology.clusters[0].powerSource.pricePerKwh": [0.25] };
  return study("single", { sweep });
}

export function sweepWithSeeds() {
  const failureModels = [{ type: "prefab", prefabName: "G5k06Exp" }];
  return study("sweep", { runs: 3, allocationPolicies, failureModels, sweep: { [countPath]: [14, 16, 20, 24, 32] } });
}

/** Hosts of 8 cores are too small for many of the tasks. */
export function sweepWithSmallHosts() {
  return study("small", { allocationPolicies, sweep: { [coresPath]: [8, 32], [countPath]: [16, 24] } });
}

/** Three sizes of a site with prices, by day. `sweep` says what else varies. */
export function purchase(name = "purchase", sweep = { "workload.demand": [1, 1.5] }) {
  const prices = {
    "topology.clusters[0].hosts[0].purchasePrice": [8000],
    "topology.clusters[0].hosts[0].yearlyCost": [300],
    "topology.clusters[0].powerSource.pricePerKwh": [0.25],
  };
  const keys = { currency: "EUR", period: "day", allocationPolicies: [{ type: "batch" }] };
  return study(name, { ...keys, sweep: { ...prices, [countPath]: [8, 16, 32], ...sweep } });
}

/** Two policies and three batteries, which are out of order and in several units, in each region. */
export function regions(count = 20) {
  const files = Array.from({ length: count }, (_, region) => {
    const hours = Array.from({ length: 300 }, (_, hour) => {
      const intensity =
        200 + 7 * region + (20 + ((37 * region) % 150)) * Math.cos((2 * Math.PI * (hour + region)) / 24);
      return `${Date.UTC(2024, 5, 3, hour)},${Math.round(intensity)}`;
    });
    const file = `regions/zone-${region}-of-the-${region % 2 ? "northern" : "southern"}-grid.csv`;
    write(file, ["timestamp,carbon_intensity", ...hours].join("\n"));
    return file;
  });
  const sweep = {
    "topology.clusters[0].battery": [battery],
    [capacityPath]: ["0 kWh", "0.1 MWh", "20 kWh"],
    [carbonPath]: files,
  };
  return study("regions", { allocationPolicies, sweep });
}

export const historyStart_s = Date.UTC(2025, 0, 6) / 1000;
export const oddSection = "</SCRIPT><!--<I>";

/** Writes the jobs as a table with these columns, and returns the page and the metrics. */
export function historyOf(name, columns, jobs, ...options) {
  write(`${name}.csv`, [columns, ...jobs.map((cells) => cells.join(","))].join("\n"));
  const given = ["--chunk-size=1", "--chunk-unit=month", "--processors=96", "--json", `--report=${name}.html`];
  return [`${name}.html`, JSON.parse(rackcast("metrics", `${name}.csv`, ...given, ...options))];
}

/** Chunk 9 is an outlier. */
export function history(...options) {
  const jobs = [["=cmd", oddSection, historyStart_s, historyStart_s, historyStart_s + 50, ""]];
  for (let chunk = 1; chunk <= 24; ++chunk) {
    const submit = historyStart_s + (chunk - 1) * 20000;
    const finish = submit + 100 * chunk + (chunk === 9 ? 12000 : 3600 + 37 * (chunk % 5));
    jobs.push([`x_20000101_m_${chunk}_SIM`, "SIM", submit, submit + 100 * chunk, finish, 9000000]);
    jobs.push([`x_20000101_m_${chunk}_POST`, "POST", finish, finish + 60, finish + 500, ""]);
  }
  return historyOf("history", "name,section,submit,start,finish,energy", jobs, ...options);
}

/** It takes its times from `history`, which must have been made. A setting is for --set unless it is an option. Returns the page and the variants. */
export function forecast(name, ...settings) {
  write("x/conf/main.yml", {
    DEFAULT: { EXPID: "x", HPCARCH: "hpc" },
    EXPERIMENT: { DATELIST: "20000101", MEMBERS: "m", NUMCHUNKS: 12, CHUNKSIZEUNIT: "month" },
    PLATFORMS: { HPC: { TYPE: "slurm", MAX_WALLCLOCK: "48:00" } },
    JOBS: {
      SIM: { RUNNING: "chunk", DEPENDENCIES: "SIM-1", WALLCLOCK: "08:00", PROCESSORS: 96 },
      POST: { RUNNING: "chunk", DEPENDENCIES: "SIM", WALLCLOCK: "01:00" },
    },
  });
  const options = [
    ...settings.map((setting) => (setting.startsWith("--") ? setting : `--set=${setting}`)),
    "--time=POST=440s",
    "--json",
    `--report=${name}.html`,
  ];
  return [`${name}.html`, JSON.parse(rackcast("forecast", "x", "--history=history.csv", ...options)).variants];
}

/** Its variants have long names that differ at the end, core hours of six digits, and runs that fail. */
export function wideForecast() {
  return forecast(
    "wide",
    "JOBS.POST.PROCESSORS=300000,400000",
    "JOBS.POST.WALLCLOCK=01:00,02:00",
    "JOBS.SIM.WALLCLOCK=08:00,01:02",
  );
}

/** The rest of `history` from the middle of its sixth chunk, at two sizes of which only the larger is fast enough. */
export function plannedForecast() {
  write("scaling.csv", "cores,SYPD\n96,2\n192,3\n");
  const rest = ["--remaining", `--as-of=${historyStart_s + 102000}`];
  return forecast("planned", "JOBS.SIM.PROCESSORS=96,192", ...rest, "--scaling=scaling.csv", "--deadline=9h");
}

/** `history`, which must have been made, beside a slower one with a retry. Returns the page and the rows. */
export function comparedHistories() {
  historyOf("retried", "name,submit,start,finish,status,ncpus", [
    ["x_20000101_m_1_SIM", 0, 100, 7300, "COMPLETED", 96],
    ["x_20000101_m_2_SIM", 7300, 7400, 8900, "FAILED", 96],
    ["x_20000101_m_2_SIM", 12000, 12300, 20100, "COMPLETED", 96],
  ]);
  const options = ["--chunk-size=1", "--chunk-unit=month", "--processors=96", "--json", "--report=compared.html"];
  return ["compared.html", JSON.parse(rackcast("metrics", "history.csv", "retried.csv", ...options)).experiments];
}

/** The file of each kind of page, by its name. */
export function everyKindOfPage() {
  return {
    run: singleRun()[0],
    seeds: sweepWithSeeds()[0],
    regions: regions()[0],
    purchase: purchase()[0],
    history: history()[0],
    compared: comparedHistories()[0],
    forecast: wideForecast()[0],
    planned: plannedForecast()[0],
  };
}
