// Where a climate experiment lost time and core hours.
import { el, note, section } from "./dom.js";
import { countOf, fixed, quantity, quantityElement } from "./format.js";
import { plainTable } from "./table.js";

/** @param {string} title @param {string} explanation @param {string[]} headings @param {{key?: string, cells: Child[]}[]} rows */
function lossPanel(title, explanation, headings, rows) {
  return (
    rows.length > 0 &&
    el("div", { class: "panel" }, el("h3", {}, title), note(explanation), plainTable(title, headings, "lr", rows))
  );
}

/** @param {Losses["wasted"]} wasted */
function wastedSentence({ attempts, run_s, core_hours }) {
  if (attempts === 0) return "No attempt is recorded as wasted.";
  const cost = core_hours === null ? "" : ` and ${quantity(core_hours, "core h")}`;
  return `${countOf(attempts, "attempt")} failed or ran again, which wasted ${quantity(run_s, "s")} of run time${cost}.`;
}

/** @param {HistoryPage} page */
export function lossSection({ losses: { span_s, parts, worst, slowest, wasted }, charts }) {
  const shares = (span_s > 0 ? parts : []).map(({ key, label, time_s }) => ({
    key,
    cells: [label, quantityElement(time_s, "s"), `${fixed((100 * time_s) / span_s, 1)}%`],
  }));
  const queueing = charts.has_queue_times ? "" : " Without submit times, queueing counts as idle.";
  return section(
    "losses",
    "Lost time",
    el("p", { id: "wasted" }, wastedSentence(wasted)),
    lossPanel(
      "The critical path",
      `The chain of jobs that decided when the experiment ended took ${quantity(span_s, "s")} from the first ${charts.sim_section} start. Idle time went to rounds, job limits or a stopped experiment.${queueing}`,
      ["Use", "Time", "Share"],
      shares,
    ),
    lossPanel(
      "The jobs that lost most",
      "Each job of that path owns the time from the finish of its parent to its own.",
      ["Job", "Queueing", "Failed attempts", "Idle"],
      worst.map(({ name, queue_s, failed_s, idle_s }) => ({
        cells: [name, ...[queue_s, failed_s, idle_s].map((time_s) => quantityElement(time_s, "s"))],
      })),
    ),
    lossPanel(
      "The slowest chunks",
      `These ${charts.sim_section} jobs ran longest for each simulated year.`,
      ["Job", "Running", "SYPD"],
      slowest.map(({ name, run_s, sypd }) => ({
        cells: [name, quantityElement(run_s, "s"), quantityElement(sypd, "years/day")],
      })),
    ),
  );
}
