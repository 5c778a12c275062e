// Who gains and who loses: the waits of groups.csv, against the baseline or, in a single run, against the log.
import { Chart } from "./chart.js";
import { el, fill, keptChoice, note, section } from "./dom.js";
import { changeText, clipped, fixed, quantityElement } from "./format.js";
import { pairedBars } from "./paired_bars.js";
import { plainTable } from "./table.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {{kind: string, label: string, plural: string}} GroupKind */
/** @typedef {{name: string, tasks: number, before_s: number | null, mean_s: number, p95_s: number | null}} Group */

const mostAtEachEnd = 8;
/** @type {GroupKind[]} */
const groupKinds = [
  { kind: "user", label: "User", plural: "users" },
  { kind: "account", label: "Account", plural: "accounts" },
  { kind: "partition", label: "Partition", plural: "partitions" },
  { kind: "qos", label: "QOS", plural: "QOS" },
];

/** @param {Group} group */
const change_s = ({ before_s, mean_s }) => mean_s - (before_s ?? 0);

/**
 * The groups in which a task has started, from the greatest gain to the greatest loss.
 * @param {GroupData} data @param {string} kind @param {GroupRows} rows @param {GroupRows | undefined} baseline Without one, the log is compared.
 * @returns {Group[]}
 */
function comparedGroups({ names }, kind, rows, baseline) {
  const before = new Map(baseline?.map(([name, , mean_s]) => [name, mean_s]));
  return rows
    .flatMap(([name, tasks, mean_s, p95_s, recorded_s]) => {
      if (names[name][0] !== kind || mean_s === null) return [];
      const before_s = baseline ? (before.get(name) ?? null) : recorded_s;
      return [{ name: names[name][1] || "(none)", tasks, before_s, mean_s, p95_s }];
    })
    .filter(({ before_s }) => before_s !== null || !baseline)
    .sort((one, other) => change_s(one) - change_s(other));
}

/** @param {Group} group */
function groupChange(group) {
  const change = change_s(group);
  if (group.before_s === null || change === 0) return "";
  const text = group.before_s > 0 ? changeText((100 * change) / group.before_s) : "from no wait";
  return el("span", { class: `change ${change < 0 ? "better" : "worse"}` }, text);
}

/** @param {Group[]} groups @param {GroupKind} kind @param {string} before What the waits are compared with. */
function groupTable(groups, { label }, before) {
  const scale_s = Math.max(0, ...groups.map(({ mean_s }) => mean_s));
  const rows = groups.map((group) => ({
    cells: [
      group.name,
      fixed(group.tasks, 0),
      quantityElement(group.before_s, "s", scale_s),
      quantityElement(group.mean_s, "s", scale_s),
      groupChange(group),
      quantityElement(group.p95_s, "s", scale_s),
    ],
  }));
  return plainTable("Waits by group", [label, "Tasks", before, "Mean wait", "Change", "95th percentile"], "lr", rows);
}

/** @param {Group[]} groups @param {GroupKind} kind @param {string} than */
function tally(groups, { plural }, than) {
  const compared = groups.filter(({ before_s }) => before_s !== null);
  if (compared.length === 0) return "";
  const count = (/** @type {number} */ sign) => compared.filter((group) => Math.sign(change_s(group)) === sign).length;
  return `Of the ${plural}, ${count(-1)} ${count(-1) === 1 ? "waits" : "wait"} less than ${than}, ${count(1)} longer, and ${count(0)} just as long.`;
}

/** Work that is dropped or cut off shortens all waits, which is no gain. @param {Runs} runs @param {number} scenario */
function terminatedText(runs, scenario) {
  const unplaced = runs.hasUnplaceableTasks(scenario)
    ? " Some tasks fit no host, and so are in none of these waits."
    : "";
  if (runs.all.length === 1) return unplaced;
  const [own, before] = [scenario, runs.baselineOf(scenario)].map((each) => runs.mean("tasks_terminated", each));
  if (own === null || before === null || Math.round(own) <= Math.round(before)) return unplaced;
  return `${unplaced} Less work is done, which shortens the waits: the number of terminated tasks is ${fixed(own, 0)}, against ${fixed(before, 0)} in the baseline.`;
}

/** The scenarios that have another as their baseline, and the rows of both. @param {Runs} runs @param {GroupData} data */
function comparableScenarios(runs, { rows }) {
  return runs.all.flatMap((scenario) => {
    const baseline = runs.baselineOf(scenario);
    const [own, before] = [scenario, baseline].map((each) =>
      each === undefined ? undefined : rows[runs.number(each)],
    );
    if (!own || (runs.all.length > 1 && (!before || baseline === scenario))) return [];
    const label = clipped([runs.name(scenario), ...runs.traits(scenario)].join(" · "), 140);
    const than = runs.all.length > 1 ? `in scenario ${runs.number(baseline ?? 0)}` : "the log records";
    return [{ label, scenario, own, before: runs.all.length > 1 ? before : undefined, than }];
  });
}

/** Null for a study whose tasks are all in one group. @param {Runs} runs */
export function groupSection(runs) {
  const data = runs.page.groups;
  const kinds = groupKinds.filter(({ kind }) => (data?.counts[kind] ?? 0) > 1);
  if (!data || kinds.length === 0) return null;
  const chart = new Chart("groups", "Mean wait by group");
  const [controls, lead, table] = [
    el("div", { class: "controls" }),
    el("p", { class: "lead" }),
    el("div", { class: "panel" }),
  ];
  const pair = el("div", { class: "pair" }, chart.element, table);
  const kind = keptChoice("groups.kind", "By", kinds, () => draw());
  /** @type {{item: ReturnType<typeof comparableScenarios>[number] | undefined}} */
  let chosen = { item: undefined };
  const draw = () => {
    pair.style.display = chosen.item ? "" : "none";
    if (!chosen.item) {
      lead.textContent = "The page has no scenario to compare that matches the filter. groups.csv has every run.";
      return;
    }
    const { scenario, own, before, than } = chosen.item;
    const groups = comparedGroups(data, kind.item.kind, own, before);
    const shown = groups.filter((_, place) => place < mostAtEachEnd || place >= groups.length - mostAtEachEnd);
    const sides = [
      before
        ? { label: "Baseline", column: "baseline_wait_mean_s" }
        : { label: "Recorded", column: "recorded_wait_mean_s" },
      { label: before ? runs.name(scenario) : "Simulated", column: "wait_mean_s" },
    ];
    lead.textContent = tally(groups, kind.item, than) + terminatedText(runs, scenario);
    const count = data.counts[kind.item.kind];
    const part = shown.length < count ? `Shown are the ${shown.length} of ${count} at the two ends. ` : "";
    const bars = shown.map((group) => ({ ...group, waits_s: [group.before_s, group.mean_s] }));
    chart.show(
      { ...pairedBars(bars, sides, "Mean wait"), topic: kind.item.kind },
      before ? `${part}The greatest gain comes first.` : part,
    );
    fill(table, groupTable(shown, kind.item, sides[0].label));
  };
  const choose = () => {
    const scenarios = comparableScenarios(runs, data).filter(({ scenario }) => runs.matches(scenario));
    const choice = keptChoice("groups.scenario", "Scenario", scenarios, draw);
    chosen = choice;
    fill(controls, runs.all.length > 1 && scenarios.length > 0 && choice.element, kind.element);
    draw();
  };
  runs.addEventListener("filter", choose);
  choose();
  const seeds = runs.seeds > 1 ? "The figures are means over the seeds. " : "";
  const most = Object.values(data.counts).some((count) => count > 500)
    ? "The page has the 500 names of a kind with the most tasks. "
    : "";
  const heading = runs.all.length > 1 ? "Who gains and who loses" : "Who waits";
  return section(
    "groups",
    heading,
    controls,
    lead,
    pair,
    note(`${seeds}${most}groups.csv has every group of every run.`),
  );
}
