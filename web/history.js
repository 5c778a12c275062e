// The page of a job history.
import { card, el, plainTable, section } from "./dom.js";
import { countOf, quantity, quantityElement, readable, sentence } from "./format.js";
import { jobCharts, wallTime } from "./jobs.js";

/** @param {HistoryPage} page */
function historySentence({ figures, charts }) {
  const years = figures.find(({ key }) => key === "SY")?.value;
  if (charts.sypd === null || !years) return `No ${charts.sim_section} job counts, so there are no metrics.`;
  const total_s = wallTime(charts);
  const share = (/** @type {string} */ use) => quantity(charts.wall_time_s[use] / total_s, "share");
  return `The experiment simulated ${readable(years)} ${years === 1 ? "year" : "years"} in ${quantity(total_s, "s")}. Its ${charts.sim_section} jobs ran for ${share("sim_running")} of that time, at ${readable(charts.sypd)} simulated years a day, and waiting for one to start took ${share("sim_queueing")}.`;
}

/** @param {HistoryPage} page @returns {import("./main.js").Content} */
export function historyContent(page) {
  const figures = page.figures.map(({ key, label, value, unit, meaning, why_missing }) => ({
    key,
    label,
    value: () => quantityElement(value, unit),
    meaning: sentence(
      value === null
        ? why_missing
        : key.endsWith("SYPD") && key !== "SYPD"
          ? `simulated years per day, ${meaning}`
          : meaning,
    ),
  }));
  const rows = figures.map(({ key, label, value, meaning }) => ({ key, cells: [label, value(), meaning] }));
  const leftOut =
    page.left_out_count > 0 &&
    `${countOf(page.left_out_count, `completed ${page.charts.sim_section} job`)} did not count; rackcast metrics says why.`;
  const notes = [...page.notes, ...(leftOut ? [leftOut] : [])];
  return {
    kind: "Job history",
    facts: [countOf(page.charts.job_count, "completed job"), ...(page.platform ? [`Platform: ${page.platform}`] : [])],
    answer: [
      el("p", { class: "lead" }, historySentence(page)),
      el(
        "div",
        { class: "cards" },
        ...figures.slice(0, 5).map(({ key, label, value, meaning }) => card(key, label, value(), meaning)),
      ),
      notes.length > 0 && el("ul", { class: "notice" }, ...notes.map((text) => el("li", {}, text))),
    ],
    sections: [
      section("jobs", "The jobs", ...jobCharts(page.charts)),
      section(
        "figures",
        "Every metric",
        el("div", { class: "panel" }, plainTable("Every metric", ["Metric", "Value", "Meaning"], "lrl", rows)),
      ),
    ],
  };
}
