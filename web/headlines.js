// The answer at the top of a study's page. It is of all runs, whatever the filter.
import { button, card, el, fill, note } from "./dom.js";
import { changeText, countOf, extent, fixed, quantity, quantityElement, sentence } from "./format.js";
import { againstBaseline, baselinePhrase, intervalText, lostWorkText, termsText } from "./run_words.js";
import { areAlike } from "./statistics.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {ReturnType<typeof headlineOf>} Headline */

/** @param {Runs} runs @param {Figure} figure */
function headlineOf(runs, figure) {
  const scenario = runs.scenarioOf(runs.page.headlines[figure.key]) ?? 0;
  const [measure, change] = runs.measuresOf([figure]);
  const rivals = measure.pooled().means.filter((_, other) => !runs.hasUnplaceableTasks(other));
  const lowest = measure.mean(scenario) ?? 0;
  const [, highest] = extent(rivals) ?? [0, 0];
  const ties = rivals.filter((mean) => areAlike(mean, lowest)).length - 1;
  const lost = lostWorkText(runs, (key) => runs.mean(key, scenario));
  return {
    figure,
    scenario,
    measure,
    change,
    lowest,
    highest,
    ties,
    lost,
    what: figure.label.replace(/^\w/, (first) => first.toLowerCase()),
  };
}

/** @param {Runs} runs */
function everyRun(runs) {
  return `every ${runs.noun} ${runs.all.some((scenario) => runs.hasUnplaceableTasks(scenario)) ? "whose tasks all fit a host" : "that has it"}`;
}

/** @param {Runs} runs @param {Headline} headline */
function headlineCard(runs, { figure, scenario, measure, change, lowest, highest, ties, lost, what }) {
  const value = quantityElement(lowest, figure.unit);
  if (areAlike(highest, lowest))
    return card(figure.key, figure.label, value, `The same in ${everyRun(runs)}.`, figure.meaning);
  const link = button(runs.name(scenario), () => runs.choose(scenario * runs.seeds), { class: "link" });
  const others = ties === 0 ? "" : runs.page.runs.scenarios ? " and others" : ` and ${countOf(ties, "other")}`;
  const interval = intervalText(measure, scenario);
  return card(
    figure.key,
    `Lowest ${what}`,
    value,
    interval && `95% interval: ${interval}`,
    againstBaseline(figure, change.mean(scenario)),
    el("span", {}, link, others),
    ...runs.traits(scenario).slice(0, 4),
    figure.key.includes("_cost") && !figure.unit && "In the currency of the prices.",
    lost && el("strong", { class: "worse" }, sentence(lost)),
    `The highest is ${quantity(highest, figure.unit)}.`,
  );
}

/** Where each run has its own baseline, the lowest need not be the one that gains most. @param {Runs} runs @param {Headline} headline */
function largestSaving(runs, { change, scenario: lowest }) {
  if (runs.isOneBaseline || runs.page.runs.scenarios) return "";
  const changes = change.pooled().means.map((mean, scenario) => (runs.hasUnplaceableTasks(scenario) ? NaN : mean));
  const [least] = extent(changes) ?? [0];
  if (least >= 0 || changes[lowest] === least) return "";
  return ` ${runs.name(changes.indexOf(least))} saves the most against its own baseline: ${changeText(least).replace("−", "")}.`;
}

/** @param {Runs} runs @param {Headline} headline */
function leadText(runs, headline) {
  const { figure, scenario, change, lowest, highest, ties, lost, what } = headline;
  const amount = quantity(lowest, figure.unit);
  const caveat = lost && ` But in ${runs.name(scenario).toLowerCase()}, ${lost}.`;
  if (areAlike(highest, lowest)) return `The ${what} is ${amount} in ${everyRun(runs)}.${caveat}`;
  const baseline = runs.baselineOf(scenario);
  const saving = changeText(change.mean(scenario) ?? 0);
  const [low, high] = change.interval(scenario) ?? [0, 0];
  const doubt = low < 0 && high > 0 ? ", which may be chance" : "";
  const comparison =
    baseline === scenario
      ? `. It is ${runs.isOneBaseline ? "the" : "a"} baseline`
      : saving.startsWith("−")
        ? `, ${saving.slice(1)} below the baseline${doubt}`
        : "";
  const [wait, baselineWait] = [runs.mean("wait_p95_s", scenario), runs.mean("wait_p95_s", baseline)];
  const before =
    wait === baselineWait || baselineWait === null ? "" : `, against ${quantity(baselineWait, "s")} in the baseline`;
  const waiting =
    wait === null
      ? ""
      : ` In it, 95% of the tasks start ${wait === 0 ? "at once" : `within ${quantity(wait, "s")}`}${before}.`;
  const mean = runs.seeds > 1 ? ` in the mean of ${runs.seeds} seeds` : "";
  const traits = runs.traits(scenario).join(", ");
  const who = `${runs.name(scenario)}${traits && traits.length <= 60 ? ` (${traits})` : ""}`;
  return `${who} ${ties > 0 ? "shares" : "has"} the lowest ${what}: ${amount}${mean}${comparison}.${waiting}${caveat}${largestSaving(runs, headline)}`;
}

/** @param {Runs} runs */
function unplaceableNotice(runs) {
  const count = runs.all.filter((scenario) => runs.hasUnplaceableTasks(scenario)).length;
  const these = count === 1 ? "It does less work, so it is" : "They do less work, so they are";
  const part = runs.page.runs.scenarios ? " on this page" : "";
  return (
    count > 0 &&
    el(
      "p",
      { class: "notice warning" },
      `In ${countOf(count, runs.noun)}${part}, some tasks fit no host. ${these} marked, and never counted as best or unbeaten.`,
    )
  );
}

/** @param {Runs} runs */
function partNotice(runs) {
  const { run_count, runs: data } = runs.page;
  const brief = runs.figuresOf(...Object.keys(data.brief)).map(({ key }) => key);
  const sentences = [
    data.scenarios &&
      `This page holds ${fixed(runs.all.length * runs.seeds, 0)} of the ${countOf(run_count, "run")}: the lowest and highest of every figure, the best trade-offs, and a random sample of the rest. The headlines are of all runs; the table and charts are of this part.`,
    brief.length > 0 && `To stay small, the page has ${brief.join(", ")} to seven digits for all its runs.`,
    Object.keys(data.sampled.figures).length > 0 &&
      `It has most other figures only for a sample of ${countOf(runs.detailedCount, "run")}.`,
  ].filter(Boolean);
  return (
    sentences.length > 0 &&
    el("p", { class: "notice", id: "part" }, `${sentences.join(" ")} summary.csv has everything.`)
  );
}

/** @param {Runs} runs */
export function studyAnswer(runs) {
  const element = el("div", { class: "stack" });
  const draw = () => {
    const headlines = runs.figuresOf(...Object.keys(runs.page.headlines)).map((figure) => headlineOf(runs, figure));
    const lead =
      headlines.length > 0
        ? leadText(runs, headlines[0])
        : "In every run some tasks fit no host, so none can be recommended.";
    fill(
      element,
      el("p", { class: "lead" }, lead),
      el("div", { class: "cards", id: "headlines" }, ...headlines.map((headline) => headlineCard(runs, headline))),
      note(el("span", { id: "terms" }, termsText(runs)), ` The baseline is ${baselinePhrase(runs)}.`),
      headlines.length > 0 && unplaceableNotice(runs),
      partNotice(runs),
    );
  };
  runs.addEventListener("baseline", draw);
  draw();
  return element;
}
