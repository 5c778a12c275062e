// The runs of a study, and which of them the reader is looking at. As in `rackcast compare`, what gets compared,
// filtered and sorted is a scenario: the mean of its runs, of which there is one for each seed.
//
// In these modules a `scenario` is a place among the scenarios of the page, and a `row` a place among its runs. They
// differ from the summary's numbers only if the page has no room for the whole study.
import { recalled, remember } from "./address.js";
import { readFilter } from "./conditions.js";
import { clipped, indices } from "./format.js";
import { Setting, valueIn } from "./settings.js";
import { areAlike, orNull, pooled } from "./statistics.js";

/** A figure, or its change against the baseline in percent. */
export class Measure {
  /** @type {Float64Array | null} */
  #byRow = null;
  /** @type {ReturnType<typeof pooled> | null} */
  #pooled = null;
  #runs;

  /** @param {Runs} runs @param {Figure} figure @param {boolean} isChange */
  constructor(runs, figure, isChange) {
    this.#runs = runs;
    this.figure = figure;
    this.isChange = isChange;
    this.key = isChange ? `${figure.key}_change_pct` : figure.key;
    this.label = isChange ? `${figure.label}, change` : figure.label;
    this.unit = isChange ? "%" : figure.unit;
  }

  /** NaN where it is unknown. @returns {Float64Array} */
  byRow() {
    const runs = this.#runs;
    if (this.#byRow) return this.#byRow;
    const values = this.isChange ? runs.measure(this.figure).byRow() : runs.column(this.figure.key);
    const change = (/** @type {number} */ value, /** @type {number} */ row) => {
      const base = values[runs.baselineRow(row)] || NaN;
      // Negative prices can make a cost negative. A lower figure is a negative change then too.
      return areAlike(value, base) ? 0 : Math.sign(base) * 100 * (value / base - 1);
    };
    this.#byRow = this.isChange ? values.map(change) : values;
    return this.#byRow;
  }

  pooled() {
    this.#pooled ??= pooled(this.byRow(), this.#runs.seeds);
    return this.#pooled;
  }

  /** @param {number} scenario */
  mean(scenario) {
    return orNull(this.pooled().means[scenario]);
  }

  /** The 95% interval of the mean. @param {number} scenario @returns {Span | null} */
  interval(scenario) {
    const { means, margins } = this.pooled();
    return Number.isNaN(margins[scenario])
      ? null
      : [means[scenario] - margins[scenario], means[scenario] + margins[scenario]];
  }

  /** For a file, without the digits that the page lacks. @param {number | null | undefined} value */
  cell(value) {
    return value && this.#runs.isBrief(this.figure.key) ? Number(value.toPrecision(7)) : value;
  }

  forget() {
    this.#byRow = this.#pooled = null;
  }
}

/** It tells of a new "baseline", "filter" and "choice". A new baseline is also a new filter. */
export class Runs extends EventTarget {
  /** @type {Map<Figure, {plain: Measure, change: Measure}>} */
  #measures;
  /** @type {(scenario: number) => number} The number of the baseline's scenario. */
  #baselineNumber = () => NaN;
  /** @type {Map<number, number> | undefined} */
  #scenarioByNumber;
  /** @type {import("./conditions.js").Test[]} */
  #tests = [];

  /** @param {StudyPage} page */
  constructor(page) {
    super();
    const { scenarios, settings, figures, brief, sampled } = page.runs;
    this.page = page;
    this.seeds = page.seed_count;
    this.all = indices(scenarios?.length ?? page.run_count / this.seeds);
    this.#scenarioByNumber = scenarios && new Map(scenarios.map((number, scenario) => [number, scenario]));
    this.noun = this.seeds > 1 ? "scenario" : "run";
    this.detailedCount = sampled.scenarios.length * this.seeds;
    this.settings = settings.map((column) => new Setting(column));
    // The label of a named list stands for all the paths that it sets.
    this.varied = this.settings.filter((setting) => setting.values.length > 1 && !setting.isPartOfNamedList);
    this.lists = this.varied.filter((setting) => setting.list);
    this.figures = page.figures.filter(({ key }) => key in figures || key in brief || key in sampled.figures);
    this.#measures = new Map(
      this.figures.map((figure) => [
        figure,
        { plain: new Measure(this, figure, false), change: new Measure(this, figure, true) },
      ]),
    );
    this.burdens = this.figuresOf(...page.burdens);
    this.matching = this.all;
    /** @type {string[]} */
    this.filterRemarks = [];
    this.baselineText = "";
    this.isOneBaseline = true;
    const scenario =
      this.scenarioOf(Number(recalled("scenario") ?? NaN)) ?? this.scenarioOf(Object.values(page.headlines)[0]) ?? 0;
    this.chosenRow = this.rowsOf(scenario).find((row) => this.seed(row) === recalled("seed")) ?? scenario * this.seeds;
    this.readBaseline();
  }

  /** @param {number} scenario */
  number(scenario) {
    return this.page.runs.scenarios?.[scenario] ?? scenario;
  }

  /** @param {number} number */
  scenarioOf(number) {
    return this.#scenarioByNumber ? this.#scenarioByNumber.get(number) : this.all[number];
  }

  /** @param {number} row */
  scenarioAt(row) {
    return Math.floor(row / this.seeds);
  }

  /** @param {number} scenario */
  rowsOf(scenario) {
    return indices(this.seeds).map((seed) => scenario * this.seeds + seed);
  }

  /** @param {number} row */
  seed(row) {
    return valueIn(this.page.runs.seeds, row);
  }

  /** @param {string} key */
  isBrief(key) {
    return key in this.page.runs.brief;
  }

  /** Whether the page has a figure for all of its runs. @param {string} key */
  isComplete(key) {
    return !(key in this.page.runs.sampled.figures);
  }

  /** @param {string} key */
  column(key) {
    const { figures, brief, sampled } = this.page.runs;
    const values = new Float64Array(this.all.length * this.seeds).fill(NaN);
    if (key in figures) return values.map((_, row) => valueIn(figures[key], row) ?? NaN);
    if (key in brief) {
      const text = atob(brief[key]);
      values.set(new Float32Array(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)).buffer));
      return values;
    }
    for (const [at, row] of sampled.scenarios.flatMap((scenario) => this.rowsOf(scenario)).entries()) {
      values[row] = valueIn(sampled.figures[key], at) ?? NaN;
    }
    return values;
  }

  /** Those of the keys that some run has a value for. @param {string[]} keys */
  figuresOf(...keys) {
    return keys.flatMap((key) => this.figures.filter((figure) => figure.key === key));
  }

  /** @param {Figure} figure */
  measure(figure, isChange = false) {
    return /** @type {Measure} */ (this.#measures.get(figure)?.[isChange ? "change" : "plain"]);
  }

  /** The figures, and then their changes. @param {Figure[]} figures */
  measuresOf(figures) {
    return [false, true].flatMap((isChange) => figures.map((figure) => this.measure(figure, isChange)));
  }

  /** @param {string} key @param {number} row */
  value(key, row) {
    const [figure] = this.figuresOf(key);
    return figure ? orNull(this.measure(figure).byRow()[row]) : null;
  }

  /** @param {string} key @param {number | undefined} scenario */
  mean(key, scenario) {
    const [figure] = this.figuresOf(key);
    return figure && scenario !== undefined ? this.measure(figure).mean(scenario) : null;
  }

  /** @param {number} scenario */
  baselineOf(scenario) {
    return this.scenarioOf(this.#baselineNumber(scenario));
  }

  /** NaN if the run has no baseline. @param {number} row */
  baselineRow(row) {
    return (this.baselineOf(this.scenarioAt(row)) ?? NaN) * this.seeds + (row % this.seeds);
  }

  /** Such a scenario does less work than the others, so it is never called the best. @param {number} scenario */
  hasUnplaceableTasks(scenario) {
    return valueIn(this.page.runs.has_unplaceable_tasks, scenario);
  }

  /** @param {number} row */
  chartData(row) {
    return this.page.digests[this.number(this.scenarioAt(row)) * this.seeds + (row % this.seeds)];
  }

  /** The rows that have charts over time. */
  chartedRows() {
    return Object.keys(this.page.digests).map(
      (row) => (this.scenarioOf(Math.floor(Number(row) / this.seeds)) ?? 0) * this.seeds + (Number(row) % this.seeds),
    );
  }

  /** @param {number} scenario */
  name(scenario) {
    return `Scenario ${this.number(scenario)}`;
  }

  /** @param {number} row */
  runName(row) {
    return `${this.name(this.scenarioAt(row))}${this.seeds > 1 ? `, seed ${this.seed(row)}` : ""}`;
  }

  /** What sets a scenario apart, one setting an entry. @param {number} scenario */
  traits(scenario, settings = this.varied) {
    return settings.map((setting) => `${setting.label}: ${clipped(setting.textWithUnit(setting.code(scenario)), 60)}`);
  }

  /** @param {number[]} scenarios @param {Measure[]} measures @returns {CsvCell[][]} */
  csv(scenarios, measures) {
    const endings = this.seeds > 1 ? ["", "_low", "_high"] : [""];
    const cells = (/** @type {Measure} */ measure, /** @type {number} */ scenario) =>
      [measure.mean(scenario), ...(this.seeds > 1 ? (measure.interval(scenario) ?? [null, null]) : [])].map((value) =>
        measure.cell(value),
      );
    return [
      [
        "scenario",
        "runs",
        ...this.varied.map(({ name }) => name),
        "tasks_fit_no_host",
        ...measures.flatMap(({ key }) => endings.map((ending) => key + ending)),
      ],
      ...scenarios.map((scenario) => [
        this.number(scenario),
        this.seeds,
        ...this.varied.map((setting) => setting.value(scenario)),
        this.hasUnplaceableTasks(scenario),
        ...measures.flatMap((measure) => cells(measure, scenario)),
      ]),
    ];
  }

  /** The settings for which the address has a value under `prefix`, and the code of each. @param {string} prefix */
  recalledCodes(prefix) {
    return this.varied.flatMap((setting) => {
      const written = recalled(`${prefix}.${setting.name}`);
      const code = written === null ? -1 : setting.values.map(String).indexOf(written);
      return code < 0 ? [] : [{ setting, code }];
    });
  }

  /** Takes the baseline from the address: a scenario, or values of some lists, or else that of the command. */
  readBaseline() {
    const { baseline, is_one_baseline, runs } = this.page;
    const number = Number(recalled("baseline") ?? NaN);
    const fixed = this.recalledCodes("baseline").flatMap(({ setting, code }) =>
      setting.list ? [{ setting, code, ...setting.list }] : [],
    );
    if (this.scenarioOf(number) !== undefined) {
      this.#baselineNumber = () => number;
      [this.baselineText, this.isOneBaseline] = [`scenario ${number}`, true];
    } else if (fixed.length > 0 && !runs.scenarios) {
      this.#baselineNumber = (scenario) =>
        fixed.reduce((sum, { setting, code, stride }) => sum + (code - setting.code(scenario)) * stride, scenario);
      this.baselineText = fixed
        .map(({ setting, code }) => `${setting.label} = ${setting.textWithUnit(code)}`)
        .join(" and ");
      this.isOneBaseline = fixed.reduce((product, { size }) => product * size, 1) === this.all.length;
    } else {
      this.#baselineNumber = (scenario) =>
        typeof runs.baseline === "number"
          ? runs.baseline
          : this.number(scenario) + (valueIn(runs.baseline, scenario) ?? NaN);
      this.baselineText = this.settings.reduce(
        (text, { name, label }) => text.replace(`${name} = `, () => `${label} = `),
        baseline,
      );
      this.isOneBaseline = is_one_baseline;
    }
    for (const { change } of this.#measures.values()) change.forget();
    this.dispatchEvent(new Event("baseline"));
    this.readFilter();
  }

  /** Takes the filter from the address. The run in detail is always one that matches, if any does. */
  readFilter() {
    const { tests, remarks } = readFilter(this, recalled("filter") ?? "");
    for (const { setting, code } of this.recalledCodes("only"))
      tests.push((scenario) => setting.code(scenario) === code);
    this.#tests = tests;
    this.matching = this.all.filter((scenario) => this.matches(scenario));
    this.filterRemarks = remarks;
    if (this.matching.length > 0 && !this.matches(this.scenarioAt(this.chosenRow))) {
      this.#setChosen(
        this.chartedRows().find((row) => this.matches(this.scenarioAt(row))) ?? this.matching[0] * this.seeds,
      );
    }
    this.dispatchEvent(new Event("filter"));
  }

  /** @param {number} scenario */
  matches(scenario) {
    return this.#tests.every((test) => test(scenario));
  }

  /** Opens a run in detail. @param {number} row */
  choose(row) {
    this.#setChosen(row);
    this.dispatchEvent(new Event("choice"));
  }

  /** @param {number} row */
  #setChosen(row) {
    this.chosenRow = row;
    remember("scenario", this.number(this.scenarioAt(row)));
    remember("seed", this.seeds > 1 ? this.seed(row) : null);
  }
}
