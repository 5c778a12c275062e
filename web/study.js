// The page of one run, or of several.
import { bestChart, spreadChart } from "./by_setting.js";
import { seedChart, sweepChart, tradeOffChart } from "./comparisons.js";
import { el, section } from "./dom.js";
import { clipped, countOf, sentence } from "./format.js";
import { studyAnswer } from "./headlines.js";
import { detailSection, runCards, runCharts, runLead, runTables } from "./run_detail.js";
import { RunTable } from "./run_table.js";
import { Runs } from "./runs.js";

/** @param {Runs} runs */
function comparisonSection(runs) {
  const charts = [sweepChart, tradeOffChart, bestChart, spreadChart, seedChart].map((chart) => chart(runs));
  return section("comparisons", "How the runs compare", el("div", { class: "pair" }, ...charts));
}

/** @param {StudyPage} page @returns {import("./main.js").Content} */
export function studyContent(page) {
  const runs = new Runs(page);
  const alike = runs.settings.filter(
    (setting) => ["topology", "workload", "policy"].includes(setting.name) && setting.values.length === 1,
  );
  const facts = alike.map((setting) => `${sentence(setting.name).slice(0, -1)}: ${clipped(setting.text(0), 48)}`);
  if (page.run_count === 1) {
    return {
      kind: "One run",
      facts,
      answer: [runLead(runs, 0), runCards(runs, 0)],
      sections: [
        section("detail", "Over time", ...runCharts(runs, 0)),
        section("figures", "In figures", ...runTables(runs, 0)),
      ],
    };
  }
  const seeds = page.seed_count > 1 ? ` of ${countOf(page.run_count / page.seed_count, "scenario")}` : "";
  return {
    kind: "Study",
    facts: [`${countOf(page.run_count, "run")}${seeds}`, ...facts],
    answer: [studyAnswer(runs)],
    sections: [new RunTable(runs).element, comparisonSection(runs), detailSection(runs)],
  };
}
