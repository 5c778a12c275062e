// What the charts that compare scenarios have in common.
import { Chart } from "./chart.js";
import { keptChoice } from "./dom.js";
import { clipped } from "./format.js";
import { seriesColours } from "./palette.js";
import { baselinePhrase, intervalText, measureText, unplaceableLabel } from "./run_words.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {import("./runs.js").Measure} Measure */
/** @typedef {import("./settings.js").Setting} Setting */

/** A chart that is drawn again when the filter, the baseline or one of its own choices changes. */
export class RunChart {
  /** @type {HTMLElement[]} */
  #controls = [];
  #redraw = () => {};
  #runs;

  /** @param {Runs} runs @param {string} name @param {string} title */
  constructor(runs, name, title) {
    this.#runs = runs;
    this.name = name;
    this.title = title;
  }

  /** @template {{label: string}} Item @param {string} label @param {Item[]} items @param {Item} [first] */
  choice(label, items, first) {
    const choice = keptChoice(`${this.name}.${label.toLowerCase()}`, label, items, () => this.#redraw(), first);
    this.#controls.push(choice.element);
    return choice;
  }

  /** @param {() => [Drawing, string]} draw Gives the drawing and its meaning. */
  show(draw) {
    const chart = new Chart(this.name, this.title, { controls: this.#controls });
    this.#redraw = () => chart.show(...draw());
    this.#runs.addEventListener("filter", this.#redraw);
    return chart.show(...draw());
  }
}

/** @param {Measure} measure @param {Axis["span"]} span @returns {Axis} */
export function measureAxis({ label, unit, figure }, span) {
  return { label, unit: /(^|_)cost/.test(figure.key) && !unit ? "currency of the prices" : unit, span };
}

/** What a reader must know about a measure, after a blank. @param {Runs} runs @param {Measure} measure */
export function measureRemark(runs, { isChange, figure }) {
  const baseline = isChange ? ` The change is against ${baselinePhrase(runs)}.` : "";
  const isWhole = runs.isComplete(figure.key) && !runs.page.runs.scenarios;
  return `${baseline}${isWhole ? "" : " The page has this figure only for a sample of the runs."}`;
}

/** The lines of a tip. @param {Runs} runs @param {number} scenario @param {Measure[]} measures */
export function scenarioLines(runs, scenario, measures) {
  const values = measures.map((measure) => {
    const interval = intervalText(measure, scenario);
    return `${measure.label}: ${measureText(measure, measure.mean(scenario) ?? 0)}${interval && ` (${interval})`}`;
  });
  return [
    runs.name(scenario),
    ...(runs.hasUnplaceableTasks(scenario) ? [unplaceableLabel] : []),
    ...values,
    ...runs.traits(scenario),
  ];
}

/** The settings that have few enough values for a colour each, with the fewest first. @param {Runs} runs */
export function colourings(runs) {
  return runs.varied
    .filter(({ values }) => values.length <= seriesColours.length)
    .sort((one, other) => one.values.length - other.values.length);
}

/** @param {Setting | undefined} colouring @param {number[]} scenarios @returns {LegendEntry[]} */
export function colourLegend(colouring, scenarios) {
  const used = new Set(scenarios.map((scenario) => colouring?.code(scenario)));
  return (colouring?.order ?? [])
    .filter((code) => used.has(code))
    .map((code, index) => ({
      label: clipped(`${index ? "" : `${colouring?.label}: `}${colouring?.textWithUnit(code)}`, 80),
      colour: seriesColours[code],
      shape: "dot",
    }));
}

/** @param {Runs} runs @param {number[]} scenarios @returns {LegendEntry[]} */
export function unplaceableLegend(runs, scenarios) {
  return scenarios.some((scenario) => runs.hasUnplaceableTasks(scenario))
    ? [{ label: unplaceableLabel, colour: "ink", shape: "cross" }]
    : [];
}

/** @param {number} count */
export function dotRadius(count) {
  return count > 1500 ? 1.25 : count > 150 ? 2.5 : 4;
}
