// The page of several job histories side by side.
import { el, note, section } from "./dom.js";
import { countOf, extent, quantity, quantityElement } from "./format.js";
import { plainTable } from "./table.js";

/** @param {ExperimentsPage} page */
function speedSentence({ columns, rows }) {
  const column = columns.findIndex(({ key }) => key === "SYPD");
  const speeds = rows.map(({ values }) => values[column]);
  const span = extent(speeds);
  if (!span) return "No job of the model counts, so there are no metrics.";
  const [least, most] = span.map((speed) => quantity(speed, ""));
  if (least === most) return `The model simulated ${most} years a day wherever its speed is known.`;
  const [slowest, fastest] = span.map((speed) => rows[speeds.indexOf(speed)].label);
  return `The model ran fastest in ${fastest}, at ${most} simulated years a day, and slowest in ${slowest}, at ${least}.`;
}

/**
 * A column has one multiple of its unit, and is left out if no row knows it.
 * @param {ExperimentsPage} page @param {string} title @param {number} from @param {number} [to]
 */
function comparisonPanel({ columns, rows }, title, from, to) {
  const shown = columns.slice(from, to).flatMap((column, offset) => {
    const span = extent(rows.map(({ values }) => values[from + offset]));
    return span ? [{ ...column, at: from + offset, scale: span[1] }] : [];
  });
  const body = rows.map(({ label, values }) => ({
    cells: [label, ...shown.map(({ at, unit, scale }) => quantityElement(values[at], unit, scale))],
  }));
  const headings = ["Experiment", ...shown.map(({ label }) => label)];
  return el("div", { class: "panel" }, plainTable(title, headings, "lr", body));
}

/** A page has only the last part of an absolute path, so labels that read alike are numbered. @param {ExperimentsPage["rows"]} rows */
function withDistinctLabels(rows) {
  return rows.map((row) => {
    const alike = rows.filter(({ label }) => label === row.label);
    return alike.length > 1 ? { ...row, label: `${row.label} (${alike.indexOf(row) + 1})` } : row;
  });
}

/** @param {ExperimentsPage} data @returns {import("./main.js").Content} */
export function experimentsContent(data) {
  const page = { ...data, rows: withDistinctLabels(data.rows) };
  const firstLoss = page.columns.findIndex(({ key }) => key === "span");
  return {
    kind: "Job histories",
    facts: [countOf(page.rows.length, "experiment")],
    answer: [el("p", { class: "lead" }, speedSentence(page))],
    sections: [
      section("figures", "The metrics", comparisonPanel(page, "The metrics", 0, firstLoss)),
      section(
        "losses",
        "Lost time",
        note("The critical path is the chain of jobs that decided when an experiment ended. Its parts add up to it."),
        comparisonPanel(page, "Lost time", firstLoss),
      ),
    ],
  };
}
