// The runs side by side, to sort and filter.
import { button, chooser, el, fill, note, scrollable, section } from "./dom.js";
import { changeText, clipped, countOf, decimalsFor, extent, fixed, unitFor } from "./format.js";
import { saveCsv } from "./save.js";

/**
 * @typedef {object} TableColumn
 * @property {string} key
 * @property {string} label
 * @property {string} [unit]
 * @property {string} title
 * @property {"number" | "number changes"} [style]
 * @property {(row: number) => number | string | null} rank
 * @property {(row: number) => Child[]} cell
 */

const rowsPerPage = 24;
const mostFilterChoices = 300;
const mainFigureKeys = [
  "carbon_total_kg",
  "total_cost",
  "grid_energy_kwh",
  "peak_power_kw",
  "wait_p95_s",
  "makespan_s",
  "cpu_utilization_mean",
];

/** @param {import("./runs.js").Runs} runs @param {Figure} figure @param {number} row */
export function changeElement(runs, { key, less_is_better }, row) {
  const text = changeText(runs.value(key, row), runs.baselineValue(key, row));
  const verdict = !less_is_better || text === "≈0%" ? "" : text.startsWith("−") ? "better" : "worse";
  return el("span", { class: `change ${verdict}` }, text);
}

/** @param {import("./runs.js").Runs} runs @param {Figure} figure @returns {TableColumn} */
function figureColumn(runs, figure) {
  const values = runs.page.runs.figures[figure.key];
  const [min, max] = extent(values) ?? [0, 0];
  const { size, name } = unitFor(figure.unit, Math.max(-min, max));
  const decimals = values.every((value) => Number.isInteger((value ?? 0) / size))
    ? 0
    : decimalsFor(Math.max(-min, max) / size, 4);
  const hasChanges = values.length > 1;
  return {
    key: figure.key,
    label: figure.label,
    unit: name,
    title: `${figure.key}: ${figure.meaning}`,
    style: hasChanges ? "number changes" : "number",
    rank: (row) => runs.value(figure.key, row),
    cell(row) {
      const value = runs.value(figure.key, row);
      if (value === null) return [el("span", { class: "unknown" }, "–"), hasChanges && el("span", { class: "change" })];
      // A small value among large ones keeps two digits, and never reads as 0.
      const text = fixed(
        value / size,
        decimals > 0 || !Number.isInteger(value / size) ? Math.max(decimals, decimalsFor(value / size, 2)) : 0,
      );
      return [
        el("data", { value, title: `${figure.key}: ${value}` }, text),
        hasChanges && changeElement(runs, figure, row),
      ];
    },
  };
}

/** @param {import("./runs.js").Setting} setting @returns {TableColumn} */
function settingColumn(setting) {
  return {
    key: setting.name,
    label: setting.label,
    unit: setting.unit,
    title: setting.name,
    style: setting.isNumber ? "number" : undefined,
    rank: (row) =>
      setting.value(row) === null ? null : setting.isNumber ? Number(setting.value(row)) : setting.text(row),
    cell: (row) => [el("span", { title: setting.value(row) }, clipped(setting.text(row), 36))],
  };
}

export class RunTable {
  #runs;
  /** @type {TableColumn[]} */
  #columns = [];
  /** @type {number[]} */
  #rows = [];
  #sortKey = "scenario";
  #direction = 1;
  #first = 0;
  #head = el("tr");
  #body = el("tbody");
  #status = el("span", { role: "status" });
  #previous = button("Previous", () => this.#turnTo(this.#first - rowsPerPage));
  #next = button("Next", () => this.#turnTo(this.#first + rowsPerPage));

  /** @param {import("./runs.js").Runs} runs */
  constructor(runs) {
    this.#runs = runs;
    const { baseline, is_one_baseline, seed_count } = runs.page;
    const against = is_one_baseline ? baseline : `the run that differs only in having ${baseline}`;
    this.element = section(
      "runs",
      "The runs side by side",
      note(
        `Percentages are the change against ${against}${seed_count > 1 ? ", with the same seed" : ""}. Choose a heading to sort, and a scenario to see it in detail. A filter also applies to the charts below.`,
      ),
      el(
        "div",
        { class: "panel" },
        this.#controls(),
        scrollable("The runs", el("table", {}, el("thead", {}, this.#head), this.#body)),
        el(
          "div",
          { class: "pager" },
          this.#status,
          this.#previous,
          this.#next,
          button("CSV", () => saveCsv("runs", runs.csv(this.#rows, runs.figures)), {
            title: "Save every figure of the runs that match",
          }),
        ),
      ),
    );
    this.#showColumns(false);
    runs.addEventListener("filter", () => this.#sort());
    runs.addEventListener("choice", () => this.#turnTo(this.#first));
  }

  #controls() {
    const runs = this.#runs;
    const codes = new Map();
    const search = el("input", { type: "search", placeholder: "A word, or wait_p95_s<600", spellcheck: "false" });
    search.addEventListener("input", () => runs.filter(search.value, codes));
    const choosers = runs.varied
      .filter((setting) => setting.values.length <= mostFilterChoices)
      .map((setting) => {
        const order = setting.texts.map((_, code) => code);
        if (setting.isNumber) order.sort((one, other) => Number(setting.values[one]) - Number(setting.values[other]));
        return chooser(setting.label, ["All", ...order.map((code) => clipped(setting.texts[code], 60))], 0, (index) => {
          if (index === 0) codes.delete(setting);
          else codes.set(setting, order[index - 1]);
          runs.filter(search.value, codes);
        });
      });
    return el(
      "div",
      { class: "controls" },
      el("label", {}, el("span", {}, "Filter"), search),
      ...choosers,
      chooser("Columns", ["Main figures", "All figures"], 0, (index) => this.#showColumns(index === 1)),
    );
  }

  /** @param {boolean} showsAll */
  #showColumns(showsAll) {
    const runs = this.#runs;
    const losesTasks = runs.page.runs.figures.tasks_terminated?.some((tasks) => tasks);
    const losesWork = runs.page.runs.figures.work_lost_share?.some(
      (share) => (share ?? 0) > runs.page.negligible_work_lost_share,
    );
    const lossKeys = [...(losesTasks ? ["tasks_terminated"] : []), ...(losesWork ? ["work_lost_share"] : [])];
    const figures = showsAll ? runs.figures : runs.figuresOf(...lossKeys, ...mainFigureKeys);
    this.#columns = [
      { ...settingColumn(runs.scenario), label: "Scenario", style: undefined, cell: (row) => this.#scenarioCell(row) },
      ...(runs.page.seed_count > 1 ? [{ ...settingColumn(runs.seed), label: "Seed" }] : []),
      ...runs.varied.map(settingColumn),
      ...figures.map((figure) => figureColumn(runs, figure)),
    ];
    if (!this.#columns.some(({ key }) => key === this.#sortKey)) [this.#sortKey, this.#direction] = ["scenario", 1];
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

  /** @param {number} row */
  #scenarioCell(row) {
    const runs = this.#runs;
    const link = button(runs.scenario.text(row), () => runs.choose(row), {
      class: "link",
      "aria-label": `Show ${runs.name(row)} in detail`,
    });
    return [link, runs.isBaseline(row) && el("span", { class: "tag" }, "baseline")];
  }

  /** @param {string} key */
  #sortBy(key) {
    this.#direction = key === this.#sortKey ? -this.#direction : 1;
    this.#sortKey = key;
    this.#sort();
  }

  /** Unknown values come last, either way. */
  #sort() {
    const { rank } = this.#columns.find(({ key }) => key === this.#sortKey) ?? this.#columns[0];
    const collator = new Intl.Collator("en", { numeric: true });
    const ranks = this.#runs.all.map(rank);
    this.#rows = [...this.#runs.matching].sort((one, other) => {
      const [left, right] = [ranks[one], ranks[other]];
      if (left === null || right === null) return Number(left === null) - Number(right === null);
      return (
        this.#direction * (typeof left === "number" ? left - Number(right) : collator.compare(left, String(right)))
      );
    });
    this.#columns.forEach(({ key }, index) => {
      this.#head.children[index].ariaSort =
        key !== this.#sortKey ? null : this.#direction > 0 ? "ascending" : "descending";
    });
    this.#turnTo(0);
  }

  /** @param {number} first */
  #turnTo(first) {
    const rows = this.#rows.slice(first, first + rowsPerPage);
    this.#first = first;
    fill(
      this.#body,
      ...rows.map((row) =>
        el(
          "tr",
          { class: row === this.#runs.chosen ? "chosen" : null },
          ...this.#columns.map(({ key, style, cell }) => el("td", { class: style, "data-column": key }, ...cell(row))),
        ),
      ),
    );
    const count = this.#rows.length;
    const part = count > rowsPerPage ? `${fixed(first + 1, 0)} to ${fixed(first + rows.length, 0)} of ` : "";
    const rest = count < this.#runs.all.length ? ` matching, out of ${fixed(this.#runs.all.length, 0)}` : "";
    this.#status.textContent = `${part}${countOf(count, "run")}${rest}`;
    this.#previous.hidden = this.#next.hidden = count <= rowsPerPage;
    this.#previous.disabled = first === 0;
    this.#next.disabled = first + rowsPerPage >= count;
  }
}
