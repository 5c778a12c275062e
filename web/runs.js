// The runs of a study: their settings and figures by row, and which of them the reader is looking at.
import { clipped, indices } from "./format.js";

/** A column that says which run a row is. */
export class Setting {
  /** @param {StudyPage["runs"]["settings"][number]} column */
  constructor({ name, label, unit, is_number, values, codes }) {
    this.name = name;
    this.label = label;
    this.unit = unit;
    this.isNumber = is_number;
    this.values = values;
    this.codes = codes;
    this.texts = is_number ? values.map((value) => value ?? "none") : shortValues(values);
  }

  /** @param {number} row */
  code(row) {
    return this.codes[row] ?? this.codes[0];
  }

  /** @param {number} row */
  text(row) {
    return this.texts[this.code(row)];
  }

  /** As in the summary. @param {number} row */
  value(row) {
    return this.values[this.code(row)];
  }
}

/** File names lose the parts that they all share. @param {(string | null)[]} values */
function shortValues(values) {
  const files = values.filter((value) => value !== null);
  if (files.length < 2 || !files.every((file) => /\.(parquet|csv|json)$/.test(file))) {
    return values.map((value) => value ?? "none");
  }
  const parts = files.map((file) => file.split(/(?=[_.])|(?<=\/)/));
  const fewest = parts.reduce((least, list) => Math.min(least, list.length), Infinity);
  const areAlike = (/** @type {number} */ at) => parts.every((list) => list.at(at) === parts[0].at(at));
  let [front, back] = [0, 0];
  while (front < fewest - 1 && parts[0][front].endsWith("/") && areAlike(front)) ++front;
  while (front + back < fewest - 1 && areAlike(-1 - back)) ++back;
  let next = 0;
  return values.map((value) =>
    value === null ? "none" : parts[next++].slice(front, back ? -back : undefined).join(""),
  );
}

/** It tells of a "filter" and of a "choice". */
export class Runs extends EventTarget {
  /** @param {StudyPage} page */
  constructor(page) {
    super();
    this.page = page;
    const [scenario, seed, ...settings] = page.runs.settings.map((column) => new Setting(column));
    this.scenario = scenario;
    this.seed = seed;
    this.settings = settings;
    this.varied = settings.filter((setting) => setting.values.length > 1);
    this.figures = page.figures.filter(({ key }) => page.runs.figures[key]?.some((value) => value !== null));
    this.burdens = this.figuresOf("carbon_total_kg", "total_cost", "grid_energy_kwh");
    this.all = indices(page.runs.count);
    this.matching = this.all;
    this.chosen = 0;
  }

  /** @param {string} key @param {number} row */
  value(key, row) {
    const values = this.page.runs.figures[key] ?? [null];
    return values[values.length > 1 ? row : 0];
  }

  /** @param {string} key @param {number} row */
  baselineValue(key, row) {
    return this.value(key, this.page.runs.baselines[row]);
  }

  /** @param {number} row */
  isBaseline(row) {
    return this.page.runs.baselines[row] === row;
  }

  /** Those of the keys that some run has a value for. @param {string[]} keys @returns {Figure[]} */
  figuresOf(...keys) {
    return keys.flatMap((key) => this.figures.filter((figure) => figure.key === key));
  }

  /** @param {number} row */
  name(row) {
    return `Scenario ${this.scenario.text(row)}${this.page.seed_count > 1 ? `, seed ${this.seed.text(row)}` : ""}`;
  }

  /** What sets a run apart, one setting an entry. @param {number} row */
  traits(row) {
    return this.varied.map(
      (setting) =>
        `${setting.label}: ${clipped(setting.text(row), 48)}${setting.unit && setting.value(row) !== null ? ` ${setting.unit}` : ""}`,
    );
  }

  /** @param {number[]} rows @param {Figure[]} figures @returns {CsvCell[][]} */
  csv(rows, figures) {
    const settings = [this.scenario, this.seed, ...this.varied];
    return [
      [...settings.map(({ name }) => name), ...figures.map(({ key }) => key)],
      ...rows.map((row) => [
        ...settings.map((setting) => setting.value(row)),
        ...figures.map(({ key }) => this.value(key, row)),
      ]),
    ];
  }

  /**
   * @param {string} query Words to find among the settings, and conditions such as wait_p95_s<=600.
   * @param {Map<Setting, number>} codes The value that each of these settings must have.
   */
  filter(query, codes) {
    const words = query
      .replace(/\s*([<>]=?|=)\s*/g, "$1")
      .split(/\s+/)
      .filter(Boolean);
    const tests = words.map((word) => this.#condition(word) ?? this.#search(word.toLowerCase()));
    for (const [setting, code] of codes) tests.push((row) => setting.code(row) === code);
    this.matching = this.all.filter((row) => tests.every((test) => test(row)));
    this.dispatchEvent(new Event("filter"));
  }

  /** @param {number} row */
  choose(row) {
    this.chosen = row;
    this.dispatchEvent(new Event("choice"));
  }

  /** @param {string} word @returns {(row: number) => boolean} */
  #search(word) {
    const found = this.settings.map((setting) => setting.texts.map((text) => text.toLowerCase().includes(word)));
    return (row) => this.settings.some((setting, index) => found[index][setting.code(row)]);
  }

  /** @param {string} word @returns {((row: number) => boolean) | null} */
  #condition(word) {
    const [, name, sign, written] = word.match(/^(.+?)([<>]=?|=)(.+)$/) ?? [];
    const setting = [this.scenario, this.seed, ...this.settings].find(
      (known) => known.isNumber && [known.name, known.label].includes(name),
    );
    const limit = Number(written);
    if (Number.isNaN(limit) || (!setting && this.figuresOf(name).length === 0)) return null;
    return (row) => {
      const value = setting ? setting.value(row) : this.value(name, row);
      return value !== null && sign.includes(Number(value) < limit ? "<" : Number(value) > limit ? ">" : "=");
    };
  }
}
