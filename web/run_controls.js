// The controls for the filter and the baseline. They write to the address, from which `Runs` reads.
import { recalled, remember } from "./address.js";
import { chooser, el, fill } from "./dom.js";
import { clipped } from "./format.js";
import { baselinePhrase } from "./run_words.js";

/** @typedef {import("./runs.js").Runs} Runs */

const mostChoices = 500;

/**
 * A chooser for the value of each setting.
 * @param {Runs} runs @param {import("./settings.js").Setting[]} settings @param {string} prefix Of its key in the address.
 * @param {string} noChoice @param {() => void} onChoice
 */
function valueChoosers(runs, settings, prefix, noChoice, onChoice) {
  const chosen = runs.recalledCodes(prefix);
  return settings
    .filter(({ values }) => values.length <= mostChoices)
    .map((setting) => {
      const { label, name, order, values } = setting;
      const texts = order.map((code) => clipped(setting.textWithUnit(code), 60));
      const first = order.indexOf(chosen.find((known) => known.setting === setting)?.code ?? -1);
      return chooser(label, [noChoice, ...texts], first + 1, (index) => {
        remember(`${prefix}.${name}`, index === 0 ? null : String(values[order[index - 1]]));
        onChoice();
      });
    });
}

/** @param {Runs} runs @param {Child[]} more Further controls of that row. */
export function filterControls(runs, ...more) {
  const search = el("input", {
    type: "search",
    placeholder: "wait_p95_s<2h, or a word",
    spellcheck: "false",
    autocapitalize: "off",
    value: recalled("filter"),
  });
  search.addEventListener("input", () => {
    remember("filter", search.value);
    runs.readFilter();
  });
  const remarks = el("div", { id: "filter-remarks", class: "worse", role: "status" });
  const printed = el("p", { class: "printed note" });
  const describe = () => {
    fill(remarks, ...runs.filterRemarks.map((remark) => el("p", {}, remark)));
    const values = runs.recalledCodes("only").map(({ setting, code }) => `${setting.label}=${setting.texts[code]}`);
    const text = [search.value, ...values].join(" ").trim();
    printed.textContent = text && `Filter: ${text}`;
  };
  runs.addEventListener("filter", describe);
  describe();
  const choosers = valueChoosers(runs, runs.varied, "only", "All", () => runs.readFilter());
  const controls = el(
    "div",
    { class: "controls" },
    el("label", {}, el("span", {}, "Filter"), search),
    ...choosers,
    ...more,
  );
  return el("div", { id: "filter" }, controls, remarks, printed);
}

/** @param {Runs} runs */
export function baselineControls(runs) {
  const number = el("input", {
    type: "number",
    min: 0,
    max: runs.number(runs.all.length - 1),
    value: recalled("baseline"),
  });
  const choosers = valueChoosers(runs, runs.page.runs.scenarios ? [] : runs.lists, "baseline", "As in the run", () => {
    number.value = "";
    remember("baseline", null);
    runs.readBaseline();
  });
  number.addEventListener("input", () => {
    for (const select of element.querySelectorAll("select")) select.selectedIndex = 0;
    for (const { name } of runs.lists) remember(`baseline.${name}`, null);
    remember("baseline", number.value);
    runs.readBaseline();
  });
  const summary = el("summary");
  const describe = () =>
    fill(
      summary,
      `Changes are against ${baselinePhrase(runs)}. `,
      el("span", { class: "hint link" }, "Choose another baseline"),
    );
  runs.addEventListener("baseline", describe);
  describe();
  const scenario = el("label", {}, el("span", {}, choosers.length > 0 ? "Or one scenario" : "Scenario"), number);
  const element = el("details", { id: "baseline" }, summary, el("div", { class: "controls" }, ...choosers, scenario));
  return element;
}
