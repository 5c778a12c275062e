// Phrases and marks about a scenario or a run, which the table, the cards and the charts share.
import { el } from "./dom.js";
import { changeText, countOf, extent, quantity, readable, unitFor } from "./format.js";

/** @typedef {import("./runs.js").Runs} Runs */

export const unplaceableLabel = "Tasks fit no host";

/** @param {Figure} figure @param {number | null} percent */
export function changeElement({ less_is_better }, percent) {
  const text = percent ? changeText(percent) : "";
  const verdict = !less_is_better ? "" : text.startsWith("−") ? "better" : text.startsWith("+") ? "worse" : "";
  return el("span", { class: `change ${verdict}` }, text);
}

/** @param {Figure} figure @param {number | null} percent */
export function againstBaseline(figure, percent) {
  return percent ? el("span", {}, changeElement(figure, percent), " against the baseline") : null;
}

/** @param {import("./runs.js").Measure} measure @param {number} value @param {number} [scale] */
export function measureText({ isChange, unit }, value, scale) {
  return isChange ? changeText(value) : quantity(value, unit, scale);
}

/** "12.1 to 12.9 kg", or nothing if the seeds agree. @param {import("./runs.js").Measure} measure @param {number} scenario */
export function intervalText(measure, scenario) {
  const [low, high] = measure.interval(scenario) ?? [0, 0];
  if (low === high) return "";
  if (measure.isChange) return `${changeText(low)} to ${changeText(high)}`;
  const mean = (low + high) / 2;
  return `${readable(low / unitFor(measure.unit, mean).size)} to ${quantity(high, measure.unit, mean)}`;
}

/** A run that drops work looks better than it is. @param {Runs} runs @param {(key: string) => number | null} figure */
export function lostWorkText(runs, figure) {
  const [tasks, share] = [figure("tasks_terminated") ?? 0, figure("work_lost_share") ?? 0];
  const losses = [];
  if (tasks > 0)
    losses.push(
      `${Number.isInteger(tasks) ? countOf(tasks, "task") : `on average ${readable(tasks)} tasks`} never completed`,
    );
  if (share > runs.page.negligible_work_lost_share) losses.push(`${quantity(share, "share")} of the work was lost`);
  return losses.join(" and ");
}

/** @param {Runs} runs */
export function baselinePhrase({ isOneBaseline, baselineText, seeds }) {
  const run =
    isOneBaseline && baselineText.startsWith("scenario")
      ? baselineText
      : `the run that differs only in having ${baselineText}`;
  return `${run}${seeds > 1 ? ", with the same seed" : ""}`;
}

/** Says on what terms the runs are compared. @param {Runs} runs */
export function termsText(runs) {
  const [figure] = runs.figuresOf("accounted_s");
  const [min, max] = (figure && extent(runs.measure(figure).byRow())) ?? [];
  if (min === undefined || max === undefined || !runs.page.burdens.some((key) => key.includes("_net"))) {
    return "These results have no net figures, so each run is charged until its own end, and a longer run for more idle time.";
  }
  const span =
    min === max
      ? `the same ${quantity(max, "s")}`
      : `its workload's horizon or its own length, from ${quantity(min, "s")} to ${quantity(max, "s")}`;
  return `Runs are compared on equal terms: net figures charge each for ${span}, with its idle hosts, and credit what its batteries have stored.`;
}
