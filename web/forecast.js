// The page of a forecast.
import { rowAxis, spanFromZero } from "./axes.js";
import { Chart } from "./chart.js";
import { card, el, fill, keptChoice, note, section } from "./dom.js";
import { countOf, extent, fixed, quantity, quantityElement, readable, sentence, unitFor } from "./format.js";
import { jobCharts } from "./jobs.js";
import { progressRows, progressSentence, sizeRows } from "./planning.js";
import { plainTable } from "./table.js";

/** The headline figures come first. @type {Record<string, [meaning: string, unit: string]>} */
const forecastMeanings = {
  calendar_days: ["The duration, with the usual pauses for crashes, outages and people.", "days"],
  Occupied_core_hours: ["What all jobs keep from other users, with threads and whole nodes.", "core h"],
  wall_days: ["Wall time to the last finish, if nothing goes wrong.", "days"],
  SYPD: ["Simulated years per day that the model runs.", "years/day"],
  Total_energy: ["The energy of the SIM jobs.", "J"],
  ASYPD: ["Simulated years per day, with queueing and one mean POST job.", "years/day"],
  RSYPD: ["Simulated years per day, from the first SIM start to the last transfer.", "years/day"],
  CHSY: ["Core hours per simulated year.", "core h/year"],
  JPSY: ["Joules per simulated year.", "J/year"],
  Total_core_hours: ["The core hours of the SIM jobs.", "core h"],
  Billed_core_hours: ["The core hours of all jobs, without threads and exclusive nodes.", "core h"],
  Total_footprint: ["The carbon of the SIM jobs' energy.", "g CO2"],
};

const mostNamedVariants = 24;

/** @typedef {ReturnType<typeof forecastFigures>[number]} RangedFigure */

/** @param {ForecastPage} page */
function forecastFigures(page) {
  const order = Object.keys(forecastMeanings);
  return page.figures
    .map((figure, index) => {
      const [meaning, unit] = forecastMeanings[figure.key] ?? ["", figure.unit];
      const ranges = page.variants.map((variant) => variant.ranges[index]);
      // A chart or a row of the table has one multiple of the unit for all variants: that which suits this value.
      const [, scale] = extent(ranges.map((range) => range?.[1] ?? null)) ?? [0, 0];
      return { ...figure, meaning, unit, ranges, scale };
    })
    .sort((one, other) => order.indexOf(one.key) - order.indexOf(other.key));
}

/** @param {ForecastPage} page @param {number} index */
function variantSettings({ variants }, index) {
  const { set } = variants[index];
  const varied = set.filter(([, value], at) => variants.some((other) => other.set[at][1] !== value));
  const lastPart = (/** @type {string} */ key) => key.split(".").at(-1);
  // JOBS.SIM.WALLCLOCK and JOBS.POST.WALLCLOCK need their section.
  const label = (/** @type {string} */ key) =>
    set.some(([other]) => other !== key && lastPart(other) === lastPart(key))
      ? key.split(".").slice(-2).join(".")
      : lastPart(key);
  return varied.map(([key, value]) => `${label(key)} ${value}`).join(", ");
}

/** Only the lucky runs of a variant that often fails count, so every chart says how many those are. @param {Variant} variant */
function completionMark({ completed, runs }) {
  return completed < runs ? ` (${fixed(completed, 0)} of ${fixed(runs, 0)} completed)` : "";
}

/** @param {ForecastPage} page @param {number} index */
function variantName(page, index, hasSettings = true) {
  const settings = hasSettings && variantSettings(page, index);
  const name = page.variants.length === 1 ? "Forecast" : `Variant ${index}${settings ? `: ${settings}` : ""}`;
  return `${name}${completionMark(page.variants[index])}`;
}

/** @param {Variant} variant @param {RangedFigure} figure */
function whyUnknown({ completed }, { needs }) {
  return completed === 0 ? "No run completed." : `Needs ${needs}.`;
}

/** @param {Variant["ranges"][number]} range @param {string} unit @param {number} [scale] */
function rangeText(range, unit, scale) {
  if (!range || range[0] === null || range[2] === null) return "";
  const { size } = unitFor(unit, scale ?? range[1]);
  const low = readable(range[0] / size);
  return low === readable(range[2] / size) ? "" : `${low} to ${quantity(range[2], unit, scale ?? range[1])}`;
}

/** @param {ForecastPage} page @param {RangedFigure} figure @returns {Drawing} */
function rangeDrawing(page, figure) {
  const { key, label, unit, ranges, scale } = figure;
  const { variants } = page;
  const { size, name } = unitFor(unit, scale);
  // A figure without a range is only a dot at its median.
  const drawn = ranges.map((range) => range?.map((value) => (value ?? range[1]) / size));
  const medians = ranges.map((range) => quantity(range?.[1] ?? null, unit, scale));
  const colours = variants.map(({ completed, runs }) => (completed < runs ? "red" : "blue"));
  /** @type {LegendEntry[]} */
  const legend = [{ label: "Median", colour: "blue", shape: "dot" }];
  if (ranges.some((range) => range && range[0] !== null))
    legend.push({ label: "Holds the truth nine times in ten", colour: "blue", shape: "pale" });
  if (colours.includes("red")) legend.push({ label: "Not all runs completed", colour: "red", shape: "diamond" });
  return {
    topic: key,
    x: {
      label: `${label} (${name})`,
      span: () =>
        spanFromZero(
          drawn.map((range) => range?.[2] ?? null),
          1.03,
        ),
    },
    y: rowAxis(variants.map((_, index) => variantName(page, index, variants.length <= mostNamedVariants))),
    height: 70 + variants.length * (variants.length > 12 ? 18 : 42),
    legend,
    endTexts: medians,
    paint(brush) {
      drawn.forEach((range, row) => {
        const isPartial = colours[row] === "red";
        if (range) brush.box([range[0], range[2]], [-row - 0.25, -row + 0.25], colours[row], 0.3);
        if (range) brush.dot(range[1], -row, colours[row], isPartial ? 6 : 4.5, isPartial ? "diamond" : "dot");
        brush.text(range?.[1] ?? 0, -row, medians[row], "right");
      });
    },
    marks: {
      count: variants.length,
      at: (row) => [drawn[row]?.[1] ?? 0, -row],
      lines: (row) => [
        variantName(page, row),
        `Median: ${medians[row]}`,
        ranges[row] ? rangeText(ranges[row], unit, scale) : whyUnknown(variants[row], figure),
      ],
    },
    rows: (isInView) => [
      [
        "variant",
        ...variants[0].set.map(([path]) => path),
        "runs",
        "completed",
        `${key}_low`,
        `${key}_median`,
        `${key}_high`,
      ],
      ...variants
        .map(({ set, runs, completed }, row) => [
          row,
          ...set.map(([, value]) => value),
          runs,
          completed,
          ...(ranges[row] ?? [null, null, null]),
        ])
        .filter((_, row) => isInView(drawn[row]?.[0] ?? 0, drawn[row]?.[2])),
    ],
  };
}

/** @param {ForecastPage} page @param {RangedFigure[]} figures Each is known for some variant. */
function rangeChart(page, figures) {
  const draw = () => chart.show(rangeDrawing(page, figure.item), figure.item.meaning);
  const figure = keptChoice("range", "Figure", figures, draw);
  const chart = new Chart("range", "The range of the forecast", { controls: [figure.element] });
  return draw();
}

/** @param {ForecastPage} page @param {RangedFigure} figure */
function figureRow({ variants }, figure) {
  const { key, label, unit, meaning, ranges, scale } = figure;
  const isKnown = ranges.some(Boolean);
  const cells = ranges.map((range, index) => {
    const remark = range || !isKnown ? rangeText(range, unit, scale) : whyUnknown(variants[index], figure);
    return el("div", {}, quantityElement(range?.[1] ?? null, unit, scale), el("div", { class: "note" }, remark));
  });
  const telling = variants.find(({ completed }) => completed > 0) ?? variants[0];
  return { key, cells: [label, isKnown ? meaning : whyUnknown(telling, figure), ...cells] };
}

/** @param {ForecastPage} page @param {RangedFigure[]} figures */
function variantTable(page, figures) {
  const { variants } = page;
  const rows = [
    ...variants[0].set.map(([key], at) => ({
      cells: [el("code", {}, key), "", ...variants.map(({ set }) => set[at][1])],
    })),
    ...sizeRows(page),
    ...progressRows(page),
    ...figures.map((figure) => figureRow(page, figure)),
    { cells: ["Jobs", "The jobs of the workflow.", ...variants.map(({ jobs }) => fixed(jobs, 0))] },
    {
      cells: [
        "Runs completed",
        "The figures are of these.",
        ...variants.map(({ completed, runs }) => `${fixed(completed, 0)} of ${fixed(runs, 0)}`),
      ],
    },
  ];
  const headings = variants.map((_, index) => (variants.length > 1 ? `Variant ${index}` : "Median and range"));
  return el(
    "div",
    { class: "panel" },
    plainTable("The figures of each variant", ["Figure", "Meaning", ...headings], "llr", rows),
  );
}

/** @param {ForecastPage} page @param {number} first The variant to begin with. */
function medianRunSection(page, first) {
  const charted = page.variants.flatMap(({ charts }, index) => (charts ? [{ charts, index }] : []));
  if (charted.length === 0) return null;
  const body = el("div", { class: "stack" });
  const items = charted.map((item) => ({ ...item, label: variantName(page, item.index) }));
  const draw = () => {
    const { charts, index, label } = variant.item;
    const needsName = page.variants.length > 1 || completionMark(page.variants[index]);
    fill(body, ...jobCharts(charts, needsName ? { keys: { variant: index }, text: label } : undefined));
  };
  const variant = keptChoice(
    "variant",
    "Variant",
    items,
    draw,
    items.find(({ index }) => index === first),
  );
  draw();
  const part =
    charted.length < page.variants.length
      ? ` The page has it for ${charted.length} of ${countOf(page.variants.length, "variant")}.`
      : "";
  return section(
    "jobs",
    "A typical run",
    note(`The simulated run of median duration.${part}`),
    page.variants.length > 1 && el("div", { class: "controls" }, variant.element),
    body,
  );
}

/**
 * A variant that often fails looks fast, so only those that complete most often compete. Several are tied if the page
 * shows the same time for them.
 * @param {ForecastPage} page @param {RangedFigure} duration
 */
function fastestVariants({ variants }, { ranges, scale }) {
  const shares = variants.map(({ completed, runs }) => completed / runs);
  const most = Math.max(...shares);
  const days = ranges.map((range, index) => (range && shares[index] === most ? range[1] : null));
  const least = quantity(extent(days)?.[0] ?? null, "days", scale);
  return days.flatMap((value, index) => (quantity(value, "days", scale) === least ? [index] : []));
}

/** @param {ForecastPage} page @param {RangedFigure} duration @param {number[]} tied The best variant, or else the fastest. */
function forecastSentence(page, duration, tied) {
  const [first] = tied;
  const range = duration.ranges[first];
  if (page.variants.every(({ completed }) => completed === 0))
    return "No simulated run completed, so there is no forecast.";
  if (!range) return "How long the experiment takes is unknown.";
  const { runs, completed } = page.variants[first];
  const someFailMore = page.variants.some((other) => other.completed / other.runs < completed / runs);
  const among = someFailMore ? "Of the variants that complete most often, " : "";
  const caveat = completed < runs ? ` But only ${fixed(completed, 0)} of ${countOf(runs, "run")} completed.` : "";
  const time = `${quantity(range[1], "days")} of calendar time`;
  if (tied.length > 1) {
    const numbers = new Intl.ListFormat("en-GB").format(tied.map(String));
    const which =
      tied.length === page.variants.length
        ? "all variants"
        : tied.length > 6
          ? countOf(tied.length, "variant")
          : `variants ${numbers}`;
    const others = tied.length < page.variants.length && !someFailMore ? "; the others take longer" : "";
    return `${sentence(`${among}${which} are tied, at about ${time}${others}`)}${caveat}`;
  }
  const settings = variantSettings(page, first);
  const merit = page.best === null ? `${among}${among ? "the" : "The"} fastest` : "The cheapest that fits";
  const { progress } = page.variants[first];
  const who =
    page.variants.length > 1
      ? `${merit} is variant ${first}${settings && ` (${settings})`}. ${progress ? "Its rest" : "It"}`
      : progress
        ? "The rest"
        : "The experiment";
  const spread = rangeText(range, "days");
  return `${who} takes about ${time}${spread && `, and ${spread} in nine cases of ten`}.${caveat}`;
}

/** @param {ForecastPage} page @param {RangedFigure} duration @param {number[]} tied */
function forecastLead(page, duration, tied) {
  const { progress, fits } = page.variants[tied[0]];
  const isOver = progress && progress.jobs_running + progress.jobs_left === 0;
  const verdict = page.variants.length > 1 ? "No variant fits the limits." : "The forecast does not fit the limits.";
  const sentences = [
    fits !== null && page.best === null && verdict,
    progress && progressSentence(progress),
    !isOver && forecastSentence(page, duration, tied),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {ForecastPage} page @returns {import("./main.js").Content} */
export function forecastContent(page) {
  const figures = forecastFigures(page);
  const known = figures.filter(({ ranges }) => ranges.some(Boolean));
  const tied = page.best === null ? fastestVariants(page, figures[0]) : [page.best];
  const [first] = tied;
  const cards = known.slice(0, 5).map((figure) => {
    const range = figure.ranges[first];
    return card(
      figure.key,
      figure.label,
      quantityElement(range?.[1] ?? null, figure.unit),
      el("strong", {}, rangeText(range, figure.unit)),
      range ? figure.meaning : whyUnknown(page.variants[first], figure),
    );
  });
  const { runs, jobs } = page.variants[first];
  const each = page.variants.length > 1 && page.variants.every((other) => other.runs === runs) ? " each" : "";
  return {
    kind: "Forecast",
    facts: [
      page.variants.length > 1 ? countOf(page.variants.length, "variant") : countOf(jobs, "job"),
      `${countOf(runs, "simulated run")}${each}`,
    ],
    answer: [
      el("p", { class: "lead" }, forecastLead(page, figures[0], tied)),
      tied.length > 1 &&
        cards.length > 0 &&
        note(`These figures are of ${variantName(page, first).replace("V", "v")}.`),
      el("div", { class: "cards" }, ...cards),
      el("p", { class: "notice" }, page.notes.join(" ")),
    ],
    sections: [
      section(
        "figures",
        page.variants.length > 1 ? "The variants side by side" : "The figures",
        known.length > 0 && rangeChart(page, known),
        variantTable(page, figures),
      ),
      medianRunSection(page, first),
    ],
  };
}
