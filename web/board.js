// The top of the page of a study with prices. On paper it is one page that stands by itself: the answer, the options,
// one chart, and the assumptions.
import { rowAxis, spanFromZero } from "./axes.js";
import { assumptionsOf } from "./board_assumptions.js";
import { Chart } from "./chart.js";
import { el, fill, keptChoice, note } from "./dom.js";
import { countOf, decimalsFor, extent, fixed, quantity, quantityElement, sentence } from "./format.js";
import { casesOf, ownershipKey, quickestOf, shownPartOf } from "./options.js";
import { lostWorkText } from "./run_words.js";
import { plainTable } from "./table.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {import("./options.js").Case} Case */
/** @typedef {import("./options.js").Option} Option */
/** @typedef {Option & {caseName: string, isBest: boolean}} OptionRow */

const waitLimits = [
  { label: "10 minutes", limit_s: 600 },
  { label: "1 hour", limit_s: 3600 },
  { label: "6 hours", limit_s: 21_600 },
  { label: "1 day", limit_s: 86_400 },
  { label: "3 days", limit_s: 259_200 },
  { label: "1 week", limit_s: 604_800 },
  { label: "30 days", limit_s: 2_592_000 },
];
const usualLimit = waitLimits[3];

const costParts = [
  { key: "depreciation_per_year", label: "Purchase price, spread over the lifetime", colour: "blue" },
  { key: "upkeep_per_year", label: "Support, space and staff", colour: "sky" },
  { key: "electricity_per_year", label: "Electricity", colour: "orange" },
];

/** @param {Option} option */
function waitText({ wait_s }) {
  return wait_s === 0 ? "at once" : `within ${quantity(Number.isFinite(wait_s) ? wait_s : null, "s")}`;
}

/** @param {Runs} runs @param {Case} known */
function answerOf(runs, known) {
  const option = known.options.length === 1 ? known.options[0] : (known.best ?? quickestOf(known));
  const start = known.name && `At ${known.name}: `;
  if (!option?.fits) return el("li", {}, start, "Some tasks fit no host, so nothing can be recommended.");
  const isLate = !known.best && known.options.length > 1;
  const lost = lostWorkText(runs, (key) => runs.mean(key, option.scenario));
  return el(
    "li",
    { "data-scenario": runs.number(option.scenario) },
    start,
    isLate && `${start ? "no" : "No"} option does. The nearest is `,
    el("strong", {}, option.name),
    `, for ${quantity(option.cost, runs.page.currency)} a year. 95% of the tasks start ${waitText(option)}.`,
    lost && el("strong", { class: "worse" }, ` ${sentence(lost)}`),
  );
}

/** @param {Runs} runs @param {OptionRow[]} rows */
function optionTable(runs, rows) {
  const { currency, cost_bases } = runs.page;
  const hasCases = rows.some(({ caseName }) => caseName);
  const inCurrency = (/** @type {string} */ heading) => (currency ? `${heading} (${currency})` : heading);
  const valuesOf = (/** @type {string} */ key) => rows.map(({ scenario }) => runs.mean(key, scenario));
  const [coreHour, backlog, energy] = ["cost_per_core_hour", "backlog_core_hours", "energy_per_year_kwh"].map(valuesOf);
  const decimals = decimalsFor(extent(coreHour)?.[1] ?? 0);
  /** @param {number | null | undefined} value @param {number} digits */
  const number = (value, digits = 0) => (typeof value === "number" ? fixed(value, digits) : "unknown");
  const cellsOf = (/** @type {OptionRow} */ row, /** @type {number} */ index) => [
    el(row.isBest ? "strong" : "span", {}, row.name, row.isBest && " ✓", !row.fits && " (some tasks fit no host)"),
    ...(hasCases ? [row.caseName] : []),
    number(cost_bases[runs.number(row.scenario)]?.purchase),
    quantityElement(row.cost, ""),
    number(coreHour[index], decimals),
    quantityElement(runs.mean("wait_p95_s", row.scenario), "s"),
    number(backlog[index]),
    quantityElement(energy[index], "kWh", extent(energy)?.[0]),
  ];
  const headings = [
    ...(hasCases ? ["Option", "At"] : ["Option"]),
    ...["Purchase", "Cost a year", "A core-hour"].map(inCurrency),
    ...["95% start within", "Backlog (core-hours)", "Energy a year"],
  ];
  const cells = rows.map((row, index) => ({ cells: cellsOf(row, index) }));
  return el("div", { class: "panel" }, plainTable("The options", headings, hasCases ? "llr" : "lr", cells));
}

/** @param {Runs} runs @param {OptionRow[]} rows @returns {Drawing} */
function costDrawing(runs, rows) {
  const { currency, cost_bases } = runs.page;
  // A large study has no room for the parts of every cost.
  const amounts = rows.map(({ scenario, cost }) => {
    const basis = cost_bases[runs.number(scenario)];
    if (!basis) return [];
    const hardware = [basis.depreciation_per_year, basis.upkeep_per_year];
    return [...hardware, cost - hardware[0] - hardware[1]];
  });
  const names = rows.map(({ name, caseName }) => [name, caseName].filter(Boolean).join(" at "));
  const totals = rows.map(({ cost }) => quantity(cost, ""));
  const span = spanFromZero([...rows.map(({ cost }) => cost)], 1.02);
  return {
    x: { label: "Cost a year", unit: currency, span: () => span },
    y: rowAxis(names),
    height: 70 + 19 * rows.length,
    endTexts: totals,
    legend: costParts,
    paint(brush) {
      for (const [row, { cost }] of rows.entries()) {
        // Electricity that earns money would be a bar that goes back, so such a cost is drawn undivided too.
        const parts = amounts[row].some((amount) => amount < -1e-9 * cost) ? [] : amounts[row];
        if (parts.length === 0) brush.box([Math.min(cost, 0), Math.max(cost, 0)], [-row - 0.35, 0.35 - row], "grey");
        let from = 0;
        for (const [part, amount] of parts.entries()) {
          if (amount > 1e-9 * cost) brush.box([from, from + amount], [-row - 0.35, 0.35 - row], costParts[part].colour);
          from += amount;
        }
        brush.text(Math.max(cost, 0), -row, totals[row], "right");
      }
    },
    marks: {
      count: rows.length,
      at: (row) => [rows[row].cost, -row],
      find: (_, y) => Math.min(Math.max(Math.round(-y), 0), rows.length - 1),
      lines: (row) => [
        names[row],
        ...amounts[row].map((amount, part) => `${costParts[part].label}: ${quantity(amount, currency)}`),
      ],
    },
    rows: () => [
      ["scenario", "option", ownershipKey, ...costParts.map(({ key }) => key)],
      ...rows.map(({ scenario, cost }, row) => [
        runs.number(scenario),
        names[row],
        cost,
        ...costParts.map((_, part) => amounts[row][part]),
      ]),
    ],
  };
}

/** Null unless some run has a cost of ownership. @param {Runs} runs */
export function boardPage(runs) {
  if (!runs.all.some((scenario) => runs.mean(ownershipKey, scenario) !== null)) return null;
  const [answer, table, assumptions] = [el("div"), el("div", { class: "stack" }), el("div", { id: "assumptions" })];
  const chart = new Chart("ownership", "What each option costs a year");
  const limit = keptChoice("board.wait", "95% of the tasks must start within", waitLimits, () => draw(), usualLimit);
  const draw = () => {
    const cases = casesOf(runs, limit.item.limit_s);
    const shown = shownPartOf(cases);
    const hasChoice = cases.some(({ options }) => options.length > 1);
    const rows = shown.flatMap(({ name, best, shown: options }) =>
      options.map((option) => ({ ...option, caseName: name, isBest: hasChoice && option === best })),
    );
    const question = hasChoice
      ? `The cheapest option in which 95% of the tasks start within ${limit.item.label}`
      : "The cost of ownership";
    const all = runs.page.run_count / runs.seeds;
    const among = runs.page.runs.scenarios ? `, among the ${countOf(runs.all.length, "scenario")} of this page` : "";
    fill(
      answer,
      el("p", { class: "lead" }, `${question}${among}:`),
      el("ul", { id: "recommended" }, ...shown.map((known) => answerOf(runs, known))),
      hasChoice && el("div", { class: "controls" }, limit.element),
    );
    const uncosted = runs.all.length - cases.reduce((sum, { options }) => sum + options.length, 0);
    fill(
      table,
      optionTable(runs, rows),
      rows.length < all &&
        note(
          `These are ${rows.length} of the ${countOf(all, "scenario")}.`,
          uncosted > 0 && ` The cost of ${countOf(uncosted, "scenario")} is unknown for lack of prices.`,
        ),
    );
    chart.show(costDrawing(runs, rows), "");
    fill(assumptions, el("h3", {}, "Assumptions"), assumptionsOf(runs, rows));
  };
  draw();
  return el("div", { id: "board", class: "stack" }, answer, table, chart.element, assumptions);
}
