// Reads the filter: conditions in the language of `rackcast compare --where`, and words to find among the settings.
import { countOf } from "./format.js";
import { amountOf } from "./quantities.js";

/** @typedef {(scenario: number) => boolean} Test */
/** @typedef {import("./runs.js").Runs} Runs */

/** @type {Record<string, (value: number, limit: number) => boolean>} */
const comparisons = {
  "<": (value, limit) => value < limit,
  "<=": (value, limit) => value <= limit,
  ">": (value, limit) => value > limit,
  ">=": (value, limit) => value >= limit,
  "=": (value, limit) => value === limit,
  "!=": (value, limit) => value < limit || value > limit,
};
const signs = /[<>=!]+/;

/**
 * Sums, and amounts written in another unit, are off in their last digits. A value with the limit's first twelve is the limit.
 * @param {number} value @param {string} sign @param {number} limit
 */
function holdsWithinRounding(value, sign, limit) {
  return comparisons[sign](Math.abs(value - limit) <= 1e-12 * Math.abs(limit) ? limit : value, limit);
}

/** @param {string[]} names */
function someOf(names) {
  return `${names.slice(0, 6).join(", ")}${names.length > 6 ? " and more" : ""}`;
}

/** The names that share most pairs of letters with a text. @param {string} text @param {string[]} names */
function nearest(text, names) {
  const pairs = [...text.slice(1)].map((_, at) => text.slice(at, at + 2).toLowerCase());
  const likeness = (/** @type {string} */ name) =>
    pairs.filter((pair) => name.toLowerCase().includes(pair)).length / (name.length + text.length);
  return [...names].sort((one, other) => likeness(other) - likeness(one)).slice(0, 3);
}

/** @param {string} name @param {string} written @param {string} unit */
function notAnAmount(name, written, unit) {
  return `${name} needs a number${unit && unit !== "share" ? ` in ${unit}, or with a unit of that kind` : ""}, not “${written}”`;
}

/** @param {import("./settings.js").Setting} setting @param {string} sign @param {string} written @returns {Test | string} */
function settingTest(setting, sign, written) {
  const { label, values, texts, amounts, bareUnit: unit } = setting;
  const limit = amountOf(written, unit);
  const isEquality = sign === "=" || sign === "!=";
  const hasAmounts = amounts.some((amount) => !Number.isNaN(amount));
  const isNamed = values.map((value, code) => [value ?? "null", setting.labels[code], texts[code]].includes(written));
  let holds = amounts.map((amount) =>
    Number.isNaN(amount) ? sign === "!=" : holdsWithinRounding(amount, sign, limit),
  );
  // A value with a unit is its amount, so that "2 kW" and 2000 are equal. Labels such as "07" and "7" are not.
  if (isEquality && isNamed.includes(true) && (!unit || Number.isNaN(limit))) {
    holds = isNamed.map((is) => is === (sign === "="));
  } else if (!hasAmounts || Number.isNaN(limit)) {
    if (isEquality) return `no run has “${written}” as its ${label}; there are ${someOf(texts)}`;
    return hasAmounts ? notAnAmount(label, written, unit) : `${label} holds text, which only = and != compare`;
  }
  return (scenario) => holds[setting.code(scenario)];
}

/** By a whole path, or else by its last keys, with or without indexes such as [0]. @param {Runs} runs @param {string} name In lower case. */
function settingsNamed({ settings }, name) {
  const exact = settings.filter((setting) => setting.name.toLowerCase() === name);
  if (exact.length > 0) return exact;
  return settings.filter((setting) => {
    const path = `.${setting.name.toLowerCase()}`;
    return [path, path.replace(/\[[^\]]*\]/g, "")].some((spelling) => spelling.endsWith(`.${name}`));
  });
}

/** A test, or what is wrong with the condition. @param {Runs} runs @param {string} text @returns {Test | string} */
function conditionTest(runs, text) {
  const [, writtenName, sign, quoted] = text.match(/^(.*?)([<>=!]+)(.*)$/) ?? [];
  const name = writtenName.toLowerCase();
  const written = quoted.replace(/^(["'])(.*)\1$/, "$2");
  if (!name || !written || !(sign in comparisons)) return "a condition is a name, one of < <= > >= = !=, and a value";
  const figure = runs.page.figures.find(({ key }) => key === name);
  if (figure || name === "scenario") {
    const limit = amountOf(written, figure?.unit ?? "");
    if (Number.isNaN(limit)) return notAnAmount(name, written, figure?.unit ?? "");
    if (!figure) return (scenario) => comparisons[sign](runs.number(scenario), limit);
    if (!runs.figures.includes(figure)) return `no run has a value for ${name}`;
    const { means } = runs.measure(figure).pooled();
    const rounded = runs.isBrief(name) ? Math.fround(limit) : limit;
    return (scenario) => holdsWithinRounding(means[scenario], sign, rounded);
  }
  if (name === "seed") return "the seeds of a scenario are always taken together";
  const found = settingsNamed(runs, name);
  if (found.length === 1) return settingTest(found[0], sign, written);
  if (found.length > 1) return `${writtenName} could be ${someOf(found.map((setting) => setting.name))}`;
  const names = [...runs.figures.map(({ key }) => key), ...runs.settings.map(({ label }) => label)];
  return `no figure or setting is called ${writtenName}; the nearest are ${someOf(nearest(name, names))}`;
}

/** @param {Runs} runs @param {string} word @returns {Test | string} */
function wordTest({ settings }, word) {
  const found = settings.map(({ texts }) => texts.map((text) => text.toLowerCase().includes(word.toLowerCase())));
  if (!found.some((holds) => holds.includes(true)))
    return "no setting has this word, and it is no condition such as wait_p95_s<2h";
  return (scenario) => settings.some((setting, index) => found[index][setting.code(scenario)]);
}

/** What cannot be read is left out of the tests, and gets a remark. @param {Runs} runs @param {string} query */
export function readFilter(runs, query) {
  const words = query
    .replace(/\s*([<>=!]+)\s*/g, "$1")
    .split(/\s+/)
    .filter(Boolean);
  /** @type {{tests: Test[], remarks: string[]}} */
  const { tests, remarks } = { tests: [], remarks: [] };
  while (words.length > 0) {
    // A value may have blanks, as in "3 h", so a condition takes as many of the following words as it can read.
    const isCondition = signs.test(words[0]);
    const next = words.findIndex((word, at) => at > 0 && signs.test(word));
    let length = !isCondition ? 1 : next < 0 ? words.length : next;
    while (length > 1 && typeof conditionTest(runs, words.slice(0, length).join(" ")) === "string") --length;
    const text = words.splice(0, length).join(" ");
    if (text === "and") continue;
    const test = isCondition ? conditionTest(runs, text) : wordTest(runs, text);
    const [name] = text.toLowerCase().split(signs);
    if (typeof test === "string") remarks.push(`“${text}” is not applied: ${test}.`);
    else tests.push(test);
    if (typeof test !== "string" && isCondition && !runs.isComplete(name)) {
      remarks.push(`This page has ${name} for only ${countOf(runs.detailedCount, "run")}; rackcast compare reads all.`);
    }
  }
  return { tests, remarks };
}
