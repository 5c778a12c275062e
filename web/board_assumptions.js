// What the costs on the first page rest on, in words.
import { el } from "./dom.js";
import { countOf, dateParts, extent, hasRealDates, quantity } from "./format.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {{scenario: number, cost: number, basis: CostBasis}} BasedCost */

const mostNamedAssets = 6;

/** "3", or "3 to 5". @param {number[]} values @param {(value: number) => string} textOf */
function rangeText(values, textOf) {
  return [...new Set((extent(values) ?? []).map(textOf))].join(" to ");
}

/** @param {CostBasis["assets"][number]} asset @param {string} currency */
function assetText({ name, purchase_price, lifetime_years, yearly_cost, speedup }, currency) {
  const years = `${lifetime_years} year${lifetime_years === 1 ? "" : "s"}`;
  const price = purchase_price > 0 ? `${quantity(purchase_price, currency)} each, over ${years}` : "no purchase price";
  const upkeep = yearly_cost > 0 ? `${quantity(yearly_cost, currency)} a year each` : "no yearly cost";
  const speed = speedup === null || speedup === 1 ? "" : `; runs every task ${speedup} times as fast as in the trace`;
  return `${name}: ${price}; ${upkeep}${speed}.`;
}

/** @param {Runs} runs @param {BasedCost[]} costs */
function electricityText(runs, costs) {
  const priced = costs.filter(({ basis }) => basis.is_energy_priced);
  const prices = priced.map(
    ({ scenario, cost, basis }) =>
      (cost - basis.depreciation_per_year - basis.upkeep_per_year) /
      (runs.mean("energy_per_year_kwh", scenario) || NaN),
  );
  const range = rangeText(prices, (price) => quantity(Number(price.toFixed(6)), runs.page.currency));
  const lack = priced.length > 0 ? "In some options energy has no price" : "Energy has no price";
  return [range && `Electricity comes to ${range} a kWh.`, priced.length < costs.length && `${lack}, and is left out.`]
    .filter(Boolean)
    .join(" ");
}

/** @param {Runs} runs @param {BasedCost[]} costs */
function workloadText(runs, costs) {
  const spans = costs.map(
    ({ basis }) => /** @type {Span} */ ([basis.window_from_s, basis.window_from_s + basis.window_s]),
  );
  const whole = extent(spans.flat()) ?? [0, 0];
  const [first, last] = whole.map((time_s) => `${dateParts(time_s).day} ${dateParts(time_s).year}`);
  const tasks = rangeText(
    costs.map(({ scenario }) => runs.mean("tasks_total", scenario) ?? NaN),
    (count) => quantity(Math.round(count), ""),
  );
  const days = rangeText(
    costs.map(({ basis }) => basis.window_s),
    (window_s) => quantity(window_s, "s"),
  );
  const dates = hasRealDates(whole) ? `, from ${first} to ${last}` : "";
  return `The year is scaled from the ${days} in which ${tasks || "the"} tasks are submitted${dates}. The backlog is the work that has not run by then.`;
}

/** Lets the reader see if the simulation is far from the real site. @param {Runs} runs @param {{scenario: number}[]} options */
function recordedWaitText(runs, options) {
  const recorded = options.flatMap(({ scenario }) => runs.mean("recorded_wait_p95_s", scenario) ?? []);
  const wait = rangeText(recorded, (wait_s) => quantity(wait_s, "s"));
  return (
    wait &&
    ` In the log, 95% of the tasks started within ${wait}; trust the waits above only if today's hardware and demand give about that.`
  );
}

/** @param {Runs} runs @param {{scenario: number, cost: number}[]} options */
export function assumptionsOf(runs, options) {
  const costs = options.flatMap(({ scenario, cost }) => {
    const basis = runs.page.cost_bases[runs.number(scenario)];
    return basis ? [{ scenario, cost, basis }] : [];
  });
  const assets = [
    ...new Set(costs.flatMap(({ basis }) => basis.assets.map((asset) => assetText(asset, runs.page.currency)))),
  ];
  const isPart =
    assets.length > mostNamedAssets ||
    costs.length < options.length ||
    costs.some(({ basis }) => basis.has_more_assets);
  const policy = runs.settings.find(({ name, values }) => name === "policy" && values.length === 1);
  const lines = [
    ...assets.slice(0, mostNamedAssets),
    isPart && "The prices of the other hardware are in the experiment's topologies.",
    costs.length > 0 && workloadText(runs, costs),
    runs.varied.some(({ name }) => name === "workload.demand") &&
      "More demand means more tasks like those of the trace, at the same hours of the week.",
    [
      `Waits are simulated${policy ? ` under the policy ${policy.text(0)}` : ""}, and users do not react to them.`,
      recordedWaitText(runs, options),
      runs.seeds > 1 && ` Each figure is the mean of ${countOf(runs.seeds, "run")} that differ by chance.`,
    ]
      .filter(Boolean)
      .join(""),
    `${electricityText(runs, costs)} There is no interest or inflation.`.trim(),
  ];
  return el("ul", {}, ...lines.map((line) => line && el("li", {}, line)));
}
