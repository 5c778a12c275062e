// One run: its sentence, cards, charts over time, figures and settings.
import { courseCharts } from "./course.js";
import { card, chooser, el, fill, note, section } from "./dom.js";
import { clipped, countOf, fixed, quantity, quantityElement } from "./format.js";
import { againstBaseline, unplaceableLabel } from "./run_words.js";
import { orNull } from "./statistics.js";
import { plainTable } from "./table.js";

/** @typedef {import("./runs.js").Runs} Runs */

/** A run that stands alone is compared with none, so it shows its plain figures. @param {Runs} runs @param {number} row */
export function runCards(runs, row) {
  const keys = [
    ...((runs.value("work_lost_share", row) ?? 0) > runs.page.negligible_work_lost_share ? ["work_lost_share"] : []),
    ...(runs.page.run_count > 1 ? runs.page.burdens : ["carbon_total_kg", "total_cost", "grid_energy_kwh"]),
    ...["peak_power_kw", "wait_p95_s", "cpu_utilization_mean", "makespan_s"],
  ];
  const figures = runs.figuresOf(...keys).filter(({ key }) => runs.value(key, row) !== null);
  const cards = figures
    .slice(0, 6)
    .map((figure) =>
      card(
        figure.key,
        figure.label,
        quantityElement(runs.value(figure.key, row), figure.unit),
        againstBaseline(figure, orNull(runs.measure(figure, true).byRow()[row])),
        figure.meaning,
      ),
    );
  return el("div", { class: "cards" }, ...cards);
}

/** @param {Runs} runs @param {number} row */
export function runLead(runs, row) {
  const [hosts, total, completed, duration, energy, carbon] = [
    ...["hosts", "tasks_total", "tasks_completed", "makespan_s", "grid_energy_kwh", "carbon_total_kg"],
  ].map((key) => runs.value(key, row));
  const mark =
    runs.hasUnplaceableTasks(runs.scenarioAt(row)) &&
    el("strong", { class: "worse" }, ` Some ${unplaceableLabel.toLowerCase()}, so the figures are of less work.`);
  if (hosts === null || total === null || completed === null || energy === null) {
    return el(
      "p",
      { class: "lead" },
      "This page has only the main figures of this run; summary.csv has them all.",
      mark,
    );
  }
  const tasks = completed === total ? countOf(total, "task") : `${fixed(completed, 0)} of ${countOf(total, "task")}`;
  const burden = `${quantity(energy, "kWh")}${carbon === null ? "" : ` and ${quantity(carbon, "kg CO2")}`}`;
  const text = `${countOf(hosts, "host")} completed ${tasks} in ${quantity(duration, "s")}, for ${burden}${runs.page.run_count > 1 ? " until then" : ""}.`;
  return el("p", { class: "lead" }, text, mark);
}

/** @param {Runs} runs @param {number} row */
export function runCharts(runs, row) {
  const scenario = runs.scenarioAt(row);
  const data = runs.chartData(row);
  if (!data) {
    const command = el("code", {}, `rackcast run EXPERIMENT --scenario ${runs.number(scenario)}`);
    return [
      el(
        "p",
        { class: "notice" },
        "This run has no charts over time. With your experiment's file, this command adds them: ",
        command,
      ),
    ];
  }
  const mark = runs.hasUnplaceableTasks(scenario) ? [unplaceableLabel] : [];
  const keys = { scenario: runs.number(scenario), seed: runs.seed(row) };
  return courseCharts(data, { keys, text: [runs.runName(row), ...runs.traits(scenario), ...mark].join(" · ") });
}

/** @param {Runs} runs @param {number} row */
export function runTables(runs, row) {
  const scenario = runs.scenarioAt(row);
  const isHeld = runs.page.runs.sampled.scenarios.includes(scenario);
  const figures = runs.figures
    .filter(({ key }) => isHeld || runs.isComplete(key))
    .map(({ key, label, unit, meaning }) => ({
      key,
      cells: [label, quantityElement(runs.value(key, row), unit), meaning, el("code", {}, key)],
    }));
  const settings = [
    ...runs.settings.map((setting) => [setting.name, setting.value(scenario) ?? "none"]),
    ["seed", runs.seed(row)],
  ];
  return [
    el(
      "details",
      { class: "panel", open: runs.page.run_count === 1 ? "" : null },
      el("summary", {}, "Every figure, and what it means"),
      plainTable("Every figure", ["Figure", "Value", "Meaning", "Column of the summary"], "lrl", figures),
    ),
    el(
      "details",
      { class: "panel" },
      el("summary", {}, "Settings"),
      plainTable(
        "Settings",
        ["Setting", "Value"],
        "l",
        settings.map(([name, value]) => ({ cells: [el("code", {}, name), value] })),
      ),
    ),
  ];
}

/** The chosen run, and those with charts that match the filter. @param {Runs} runs @param {(row: number) => void} onChoice */
function runChoosers(runs, onChoice) {
  const charted = runs.chartedRows().filter((row) => runs.matches(runs.scenarioAt(row)));
  const rows = [...new Set([...charted, runs.chosenRow])].sort((one, other) => one - other);
  const names = rows.map((row) => {
    const mark = runs.hasUnplaceableTasks(runs.scenarioAt(row)) ? [unplaceableLabel] : [];
    return clipped([runs.runName(row), ...mark, ...runs.traits(runs.scenarioAt(row))].join(" · "), 140);
  });
  const seeds = runs.rowsOf(runs.scenarioAt(runs.chosenRow));
  return [
    chooser("Run", names, rows.indexOf(runs.chosenRow), (index) => onChoice(rows[index])),
    runs.seeds > 1 &&
      chooser(
        "Seed",
        seeds.map((row) => runs.seed(row)),
        seeds.indexOf(runs.chosenRow),
        (index) => onChoice(seeds[index]),
      ),
  ];
}

/** @param {Runs} runs */
export function detailSection(runs) {
  const [picker, body] = [el("div", { class: "controls" }), el("div", { class: "stack" })];
  const element = section("detail", "One run in detail", picker, body);
  /** @type {number | null} */
  let drawnRow = null;
  /** @param {boolean} isChoice A headline can open a run that the filter leaves out. */
  const draw = (isChoice) => {
    const row = isChoice || runs.matches(runs.scenarioAt(runs.chosenRow)) ? runs.chosenRow : -1;
    fill(picker, ...(row < 0 ? [] : runChoosers(runs, (chosen) => runs.choose(chosen))));
    if (row === drawnRow) return;
    drawnRow = row;
    if (row < 0) {
      fill(body, el("p", { class: "notice" }, "No run matches the filter."));
      return;
    }
    const name = note(
      el("strong", {}, runs.runName(row)),
      ...runs.traits(runs.scenarioAt(row)).map((trait) => ` · ${trait}`),
    );
    fill(body, name, runLead(runs, row), runCards(runs, row), ...runCharts(runs, row), ...runTables(runs, row));
  };
  runs.addEventListener("choice", () => {
    const focused = [...picker.querySelectorAll("select")].findIndex((select) => select.matches(":focus"));
    draw(true);
    picker.querySelectorAll("select")[Math.max(focused, 0)].focus({ preventScroll: true });
    if (focused < 0) element.scrollIntoView();
  });
  runs.addEventListener("baseline", () => {
    drawnRow = null;
  });
  runs.addEventListener("filter", () => draw(false));
  draw(false);
  return element;
}
