// The scenarios side by side, to sort and filter.
import { recalled, remember } from "./address.js";
import { button, el, fill, hint, keptChoice, note, section } from "./dom.js";
import { clipped, countOf, decimalsFor, extent, fixed, unitFor } from "./format.js";
import { baselineControls, filterControls } from "./run_controls.js";
import { changeElement, intervalText, unplaceableLabel } from "./run_words.js";
import { saveCsv } from "./save.js";
import { fitTable, tableFrame } from "./table.js";

/** @typedef {import("./runs.js").Runs} Runs */

/**
 * @typedef {object} TableColumn
 * @property {string} key
 * @property {string} label
 * @property {string} [unit]
 * @property {string} title
 * @property {"number" | "number changes"} [style]
 * @property {() => (scenario: number) => number} ranking NaN is unknown.
 * @property {(scenario: number) => Child[]} cell
 */

// On a phone each row takes several lines.
const rowsPerPage = matchMedia("(max-width: 560px)").matches ? 8 : 24;

/** @param {Runs} runs */
function mainFigures(runs) {
  /** @param {string} key @param {number} limit */
  const ifAbove = (key, limit) =>
    runs.figuresOf(key).filter((figure) =>
      runs
        .measure(figure)
        .byRow()
        .some((value) => value > limit),
    );
  return [
    ...ifAbove("tasks_terminated", 0),
    ...ifAbove("work_lost_share", runs.page.negligible_work_lost_share),
    ...runs.burdens,
    ...ifAbove("demand_cost", 0),
    ...runs.figuresOf("peak_power_kw", "wait_p95_s", "tasks_delayed_share", "makespan_s"),
  ].filter(({ key }) => runs.isComplete(key));
}

/** @param {Runs} runs @param {Figure} figure @returns {TableColumn} */
function figureColumn(runs, figure) {
  const [measure, change] = runs.measuresOf([figure]);
  const { means, margins } = measure.pooled();
  const [min, max] = extent(means) ?? [0, 0];
  const { size, name } = unitFor(figure.unit, Math.max(-min, max));
  const decimals = means.every((value) => Number.isInteger((value || 0) / size))
    ? 0
    : decimalsFor(Math.max(-min, max) / size, 4);
  // A small value among large ones keeps two digits, and never reads as 0.
  const text = (/** @type {number} */ value, digits = 2) =>
    fixed(
      value / size,
      decimals > 0 || !Number.isInteger(value / size) ? Math.max(decimals, decimalsFor(value / size, digits)) : 0,
    );
  const hasChanges = min < max;
  const missing = runs.isComplete(figure.key) ? "Unknown" : "Unknown, or not on this page";
  return {
    key: figure.key,
    label: figure.label,
    unit: name,
    title: `${figure.key}: ${figure.meaning}`,
    style: hasChanges ? "number changes" : "number",
    ranking: () => (scenario) => means[scenario],
    cell(scenario) {
      const value = measure.cell(measure.mean(scenario)) ?? null;
      const changed = changeElement(figure, change.mean(scenario));
      changed.title = intervalText(change, scenario);
      return [
        value === null
          ? el("span", { class: "unknown", title: missing }, "–")
          : el("data", { value, title: `${figure.key}: ${value}` }, text(value)),
        hasChanges && changed,
        margins[scenario] > 0 && el("small", { class: "margin" }, `± ${text(margins[scenario], 1)}`),
      ];
    },
  };
}

/** @param {import("./settings.js").Setting} setting @returns {TableColumn} */
function settingColumn(setting) {
  return {
    key: setting.name,
    label: setting.label,
    unit: setting.unit,
    title: setting.name,
    style: setting.isQuantity ? "number" : undefined,
    ranking() {
      const ranks = setting.ranks();
      return (scenario) => ranks[setting.code(scenario)];
    },
    cell: (scenario) => [el("span", { title: setting.value(scenario) }, clipped(setting.text(scenario), 48))],
  };
}

/** @param {Runs} runs @returns {TableColumn} */
function scenarioColumn(runs) {
  const tag = (/** @type {string} */ text, style = "") => el("span", { class: `tag ${style}` }, text);
  return {
    key: "scenario",
    label: "Scenario",
    title: "scenario",
    ranking: () => (scenario) => scenario,
    cell(scenario) {
      const charted = runs.rowsOf(scenario).find((row) => runs.chartData(row));
      const open = () => runs.choose(charted ?? scenario * runs.seeds);
      return [
        button(String(runs.number(scenario)), open, {
          class: "link",
          "aria-label": `Show ${runs.name(scenario)} in detail`,
        }),
        charted !== undefined &&
          el("span", { class: "charted", role: "img", title: "Has charts over time", "aria-label": "has charts" }),
        runs.baselineOf(scenario) === scenario && tag("baseline"),
        runs.hasUnplaceableTasks(scenario) && tag(unplaceableLabel.toLowerCase(), "worse"),
      ];
    },
  };
}

export class RunTable {
  #runs;
  /** @type {TableColumn[]} */
  #columns = [];
  /** @type {Figure[]} */
  #figures = [];
  /** @type {number[]} */
  #scenarios = [];
  #first = 0;
  #head = el("tr");
  #body = el("tbody");
  #frame = tableFrame("The runs", el("table", {}, el("thead", {}, this.#head), this.#body));
  #status = el("span", { role: "status" });
  #previous = button("Previous", () => this.#turnTo(this.#first - rowsPerPage));
  #next = button("Next", () => this.#turnTo(this.#first + rowsPerPage));

  /** @param {Runs} runs */
  constructor(runs) {
    this.#runs = runs;
    const sets = [
      { label: "Main figures", figures: mainFigures(runs) },
      { label: "All figures", figures: runs.figures },
    ];
    const columns = keptChoice("columns", "Columns", sets, () => this.#showColumns(columns.item.figures));
    const save = button("CSV", () => saveCsv("runs", runs.csv(this.#scenarios, runs.measuresOf(this.#figures))), {
      title: "Save these columns of all rows that match",
    });
    this.element = section(
      "runs",
      "The runs side by side",
      note(
        runs.seeds > 1 && `Each row is the mean of ${runs.seeds} seeds, ± its 95% interval. `,
        el("span", { class: "charted" }),
        " marks a scenario that has charts over time.",
        hint("Choose a heading to sort, and a scenario to see it in detail. The filter applies to everything below."),
      ),
      el(
        "div",
        { class: "panel" },
        baselineControls(runs),
        filterControls(runs, columns.element),
        this.#frame,
        el("div", { class: "pager" }, this.#status, this.#previous, this.#next, save),
      ),
    );
    this.#showColumns(columns.item.figures);
    runs.addEventListener("filter", () => this.#sort());
    runs.addEventListener("choice", () => this.#turnTo(this.#first));
  }

  /** @param {Figure[]} figures */
  #showColumns(figures) {
    const runs = this.#runs;
    this.#figures = figures;
    this.#columns = [
      scenarioColumn(runs),
      ...runs.varied.map(settingColumn),
      ...figures.map((figure) => figureColumn(runs, figure)),
    ];
    fill(
      this.#head,
      ...this.#columns.map(({ key, label, unit, title, style }) => {
        const sorter = button(label, () => this.#sortBy(key), { title });
        if (unit) sorter.append(el("small", {}, unit));
        return el("th", { scope: "col", class: style, "data-column": key }, sorter);
      }),
    );
    this.#sort();
  }

  /** The address has the column's key, after a "-" if the highest comes first. @param {string} key */
  #sortBy(key) {
    remember("sort", (recalled("sort") ?? "scenario") === key ? `-${key}` : key);
    this.#sort();
  }

  /** Unknown values come last, either way. */
  #sort() {
    const order = recalled("sort") ?? "";
    const column = this.#columns.find(({ key }) => key === order.replace(/^-/, "")) ?? this.#columns[0];
    const direction = order === `-${column.key}` ? -1 : 1;
    const rank = column.ranking();
    this.#scenarios = [...this.#runs.matching].sort(
      (one, other) =>
        direction * (rank(one) - rank(other)) || Number(Number.isNaN(rank(one))) - Number(Number.isNaN(rank(other))),
    );
    for (const [index, known] of this.#columns.entries()) {
      this.#head.children[index].ariaSort = known !== column ? null : direction > 0 ? "ascending" : "descending";
    }
    this.#turnTo(0);
  }

  /** @param {number} first */
  #turnTo(first) {
    const runs = this.#runs;
    const scenarios = this.#scenarios.slice(first, first + rowsPerPage);
    this.#first = first;
    /** @param {number} scenario */
    const cells = (scenario) =>
      this.#columns.map(({ key, label, unit, style, cell }, index) => {
        const attributes = { class: style, "data-column": key, "data-label": unit ? `${label} (${unit})` : label };
        return el(index ? "td" : "th", { ...attributes, scope: index ? null : "row" }, ...cell(scenario));
      });
    const chosen = runs.scenarioAt(runs.chosenRow);
    fill(
      this.#body,
      ...scenarios.map((scenario) => el("tr", { class: scenario === chosen ? "chosen" : null }, ...cells(scenario))),
    );
    if (this.#frame.isConnected) fitTable(this.#frame);
    const count = this.#scenarios.length;
    const part = count > rowsPerPage ? `${fixed(first + 1, 0)} to ${fixed(first + scenarios.length, 0)} of ` : "";
    const rest = count < runs.all.length ? ` matching, out of ${fixed(runs.all.length, 0)}` : "";
    this.#status.textContent = `${part}${countOf(count, runs.noun)}${rest}`;
    this.#previous.hidden = this.#next.hidden = count <= rowsPerPage;
    this.#previous.disabled = first === 0;
    this.#next.disabled = first + rowsPerPage >= count;
  }
}
