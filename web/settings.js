// The columns of the summary that say which scenario a row is.
import { indices } from "./format.js";
import { amountOf } from "./quantities.js";

const collator = new Intl.Collator("en", { numeric: true });

/** @template Value @param {Cycle<Value>} cycle @param {number} row */
export function valueIn({ stride, values }, row) {
  return values[Math.floor(row / stride) % values.length];
}

/** Each of its different values has a number, its code. */
export class Setting {
  /** @param {SettingData} column */
  constructor({ name, label, unit, values, texts, codes, list, is_part_of_named_list }) {
    this.name = name;
    this.label = label;
    this.values = values;
    this.codes = codes;
    this.list = list;
    this.isPartOfNamedList = is_part_of_named_list;
    this.labels = texts ?? values;
    this.bareUnit = unit;
    this.amounts = values.map((value) => (value === null ? NaN : amountOf(value.replace(/^"(.*)"$/, "$1"), unit)));
    this.isQuantity =
      values.some((value) => value !== null) &&
      values.every((value, code) => value === null || !Number.isNaN(this.amounts[code]));
    this.unit = this.isQuantity ? unit : "";
    this.texts = this.isQuantity
      ? this.amounts.map((amount, code) => numberText(values[code], amount))
      : shortValues(this.labels);
    /** The codes by size, with none last. Text keeps the order of the study. */
    this.order = indices(values.length);
    const size = (/** @type {number} */ code) => (values[code] === null ? Number.MAX_VALUE : this.amounts[code]);
    if (this.isQuantity) this.order.sort((one, other) => size(one) - size(other));
  }

  /** @param {number} scenario */
  code(scenario) {
    return valueIn(this.codes, scenario);
  }

  /** @param {number} scenario */
  text(scenario) {
    return this.texts[this.code(scenario)];
  }

  /** As in the summary. @param {number} scenario */
  value(scenario) {
    return this.values[this.code(scenario)];
  }

  /** @param {number} code */
  textWithUnit(code) {
    return this.unit && this.values[code] !== null ? `${this.texts[code]}\u00a0${this.unit}` : this.texts[code];
  }

  /** For each code, a number to sort by. */
  ranks() {
    if (this.isQuantity) return this.amounts;
    const ranks = this.values.map(() => NaN);
    const codes = this.order.filter((code) => this.values[code] !== null);
    codes.sort((one, other) => collator.compare(this.texts[one], this.texts[other]));
    for (const [rank, code] of codes.entries()) ranks[code] = rank;
    return ranks;
  }
}

/** "0.5 MWh" and "40 kWh" are both shown in the column's unit. @param {string | null} value @param {number} amount */
function numberText(value, amount) {
  return value === null ? "none" : Number.isNaN(Number(value)) ? String(Number(amount.toPrecision(10))) : value;
}

/** File names lose the parts that they all share. @param {(string | null)[]} values */
function shortValues(values) {
  const files = values.filter((value) => value !== null);
  if (files.length < 2 || !files.every((file) => /\.(parquet|csv|json)$/.test(file))) {
    return values.map((value) => value ?? "none");
  }
  const parts = files.map((file) => file.split(/(?=[-_.])|(?<=\/)/));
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
