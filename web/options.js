// Sorts the scenarios of a purchase into cases and options. A *case* fixes what a buyer cannot choose, such as the
// demand or a price. Its *options* differ in what a buyer can choose, and only they compete with each other.
import { clipped } from "./format.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {import("./settings.js").Setting} Setting */
/** @typedef {{scenario: number, name: string, cost: number, wait_s: number, fits: boolean}} Option */
/** @typedef {{name: string, options: Option[], best: Option | undefined}} Case Its options go from the cheapest. */

export const ownershipKey = "ownership_cost_per_year";
const pathsOfWork = /^(workload|failure)/;
const pathsOfTariffs = /(pricePerKwh|exportPricePerKwh|perKw|TracePaths?)(\.times)?$/;
const pathsOfOffers = /(purchasePrice|yearlyCost|expectedLifetime|speedup)(\.times)?$/;
// One printed page has room for no more.
const mostShownCases = 5;
const mostShownOptions = 10;

/** @param {Setting[]} settings @param {number} scenario */
function codesOf(settings, scenario) {
  return settings.map((setting) => setting.code(scenario)).join();
}

/**
 * The settings that make a case. Those of the work to be done always do. A price does unless it follows from the
 * choices, as that of a model of host does. A named list makes cases if it sets the work or nothing but tariffs;
 * one with prices and speedups of hardware lists offers, which compete.
 * @param {Runs} runs
 */
function caseSettings(runs) {
  const combinationsOf = (/** @type {Setting[]} */ settings) =>
    new Set(runs.all.map((scenario) => codesOf(settings, scenario))).size;
  const listed = runs.settings.filter((setting) => setting.isPartOfNamedList);
  const pathsOf = (/** @type {Setting} */ setting) => {
    const parts = listed.filter((part) => combinationsOf([setting, part]) === setting.values.length);
    return (parts.length > 0 ? parts : [setting]).map(({ name }) => name);
  };
  const ofWork = runs.varied.filter((setting) => pathsOf(setting).some((path) => pathsOfWork.test(path)));
  const others = runs.varied.filter((setting) => !ofWork.includes(setting));
  const prices = others.filter(
    (setting) => pathsOfOffers.test(setting.name) || pathsOf(setting).every((path) => pathsOfTariffs.test(path)),
  );
  const rest = runs.varied.filter((setting) => !prices.includes(setting));
  const explained = combinationsOf(rest);
  const freePrices = prices.filter((setting) => combinationsOf([...rest, setting]) > explained);
  return runs.varied.filter((setting) => ofWork.includes(setting) || freePrices.includes(setting));
}

/** @param {Setting[]} settings @param {number} scenario */
function nameOf(settings, scenario) {
  const parts = settings.map((setting) => {
    const text = setting.textWithUnit(setting.code(scenario));
    if (setting.name === "workload.demand") return `demand × ${text}`;
    if (setting.label === "hosts.count") return `${text} host${text === "1" ? "" : "s"}`;
    return setting.isQuantity || setting.name.includes(".") ? `${setting.label} ${text}` : text;
  });
  return clipped(parts.join(", "), 70);
}

/** The cases that have a cost, each with the cheapest option that keeps the wait. @param {Runs} runs @param {number} longestWait_s */
export function casesOf(runs, longestWait_s) {
  const fixed = caseSettings(runs);
  const chosen = runs.varied.filter((setting) => !fixed.includes(setting));
  const naming = chosen.length > 0 ? chosen : runs.settings.filter(({ name }) => name === "topology");
  /** @type {Map<string, Case>} */
  const cases = new Map();
  for (const scenario of runs.all) {
    const cost = runs.mean(ownershipKey, scenario);
    if (cost === null) continue;
    const codes = codesOf(fixed, scenario);
    const known = cases.get(codes) ?? { name: nameOf(fixed, scenario), options: [], best: undefined };
    cases.set(codes, known);
    const wait_s = runs.mean("wait_p95_s", scenario) ?? Infinity;
    known.options.push({
      scenario,
      name: nameOf(naming, scenario),
      cost,
      wait_s,
      fits: !runs.hasUnplaceableTasks(scenario),
    });
  }
  for (const known of cases.values()) {
    known.options.sort((one, other) => one.cost - other.cost || one.wait_s - other.wait_s);
    known.best = known.options.find(({ fits, wait_s }) => fits && wait_s <= longestWait_s);
  }
  return [...cases.values()];
}

/** Of the options whose tasks all fit a host. @param {Case} known */
export function quickestOf({ options }) {
  return options.filter(({ fits }) => fits).sort((one, other) => one.wait_s - other.wait_s)[0];
}

/** What one page can show: the first cases, each with the options that are nearest in cost to its answer. @param {Case[]} cases */
export function shownPartOf(cases) {
  const shown = cases.slice(0, mostShownCases);
  const room = Math.floor(mostShownOptions / shown.length);
  return shown.map((known) => {
    const answer = known.options.indexOf(known.best ?? quickestOf(known));
    const first = Math.max(Math.min(answer - Math.floor(room / 2), known.options.length - room), 0);
    return { ...known, shown: known.options.slice(first, first + room) };
  });
}
