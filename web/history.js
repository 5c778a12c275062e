// The page of a job history.
import { card, el, section } from "./dom.js";
import { countOf, quantity, quantityElement, readable, sentence } from "./format.js";
import { jobCharts, wallTime } from "./jobs.js";
import { lossSection } from "./losses.js";
import { plainTable } from "./table.js";

/**
 * The years, the run time and the speed are all of the SIM jobs that count, so the speed is the quotient of the other
 * two. The members of an ensemble run side by side, so their run times can add up to more than the wall time.
 * @param {HistoryPage} page
 */
function historySentence({ figures, charts, member_count, drops_outliers }) {
  const figure = (/** @type {string} */ name) => figures.find(({ key }) => key === name)?.value ?? null;
  const years = figure("SY");
  if (charts.sypd === null || !years) return `No ${charts.sim_section} job counts, so there are no metrics.`;
  const isEnsemble = member_count > 1;
  const who = isEnsemble ? `The ensemble of ${countOf(member_count, "member")}` : "The experiment";
  const hasDropped = drops_outliers && charts.speeds.some(([, , , isOutlier]) => isOutlier);
  const jobs = `${hasDropped ? "Without the outliers, its" : "Its"} ${charts.sim_section} jobs`;
  const work = `${readable(years)} ${years === 1 ? "year" : "years"} in ${quantity(figure("total_sim_run_time"), "s")} of running`;
  const speed = `${readable(charts.sypd)} simulated years a day${isEnsemble ? " for each member" : ""}`;
  return `${who} took ${quantity(wallTime(charts), "s")}. ${jobs} ${isEnsemble ? "together " : ""}simulated ${work}, which is ${speed}.`;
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
      lossSection(page),
      section(
        "figures",
        "Every metric",
        el("div", { class: "panel" }, plainTable("Every metric", ["Metric", "Value", "Meaning"], "lrl", rows)),
      ),
    ],
  };
}
