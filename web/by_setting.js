// Charts of groups of scenarios: the best one for each value of a setting, and the spread of a change over a setting.
import { namedAxis, rowAxis, spanAround } from "./axes.js";
import { changeText, countOf, extent, fixed } from "./format.js";
import { seriesColours } from "./palette.js";
import {
  colourings,
  colourLegend,
  dotRadius,
  measureAxis,
  measureRemark,
  RunChart,
  scenarioLines,
  unplaceableLegend,
} from "./run_charts.js";
import { measureText } from "./run_words.js";
import { areAlike, quartiles } from "./statistics.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {import("./runs.js").Measure} Measure */
/** @typedef {import("./settings.js").Setting} Setting */

const mostRows = 14;

/**
 * A few groups get a row each, with room for their names. Many stand side by side, where zooming parts them.
 * @param {{name: string, reach: number[]}[]} groups @param {Measure} measure @param {Axis} sideBySide
 */
function groupFrame(groups, measure, sideBySide) {
  const isRows = groups.length <= mostRows;
  /** @param {Span} places */
  const reach = ([from, to]) =>
    spanAround([
      ...(measure.isChange ? [0] : []),
      ...groups.flatMap((group, place) => (place >= from && place <= to ? group.reach : [])),
    ]);
  const whole = reach([0, Infinity]);
  /** @param {number} place @param {number} value @returns {[number, number]} */
  const at = (place, value) => (isRows ? [value, -place] : [place, value]);
  const names = groups.length > 0 ? groups.map(({ name }) => name) : ["No run"];
  return {
    isRows,
    at,
    axes: isRows
      ? { x: measureAxis(measure, () => whole), y: rowAxis(names), height: Math.max(70 + 28 * groups.length, 300) }
      : { x: sideBySide, y: measureAxis(measure, reach), height: 300 },
    /** @param {import("./brush.js").Brush} brush */
    paintZero: (brush) => measure.isChange && brush.line([at(-1, 0), at(groups.length + 1, 0)], "grey", 1, true),
    /** @param {IsInView} isInView @param {number} place */
    shows: (isInView, place) => (isRows ? isInView(...(extent(groups[place].reach) ?? [0, 0])) : isInView(place)),
  };
}

/** Regions rather than sizes: the setting with the most values, where a long list of names counts more. @param {Setting[]} settings */
function likeliestSetting(settings) {
  const weight = (/** @type {Setting} */ { isQuantity, values }) =>
    values.length * (!isQuantity && values.length > 4 ? 10 : 1);
  return settings.reduce((best, other) => (weight(other) > weight(best) ? other : best));
}

/** Of equals, the lowest scenario is best. @param {Runs} runs @param {Measure} measure @param {Setting} setting */
function bestScenarios(runs, measure, setting) {
  const { means } = measure.pooled();
  /** @type {(number | undefined)[]} */
  const bestByCode = [];
  for (const scenario of runs.matching) {
    if (runs.hasUnplaceableTasks(scenario) || Number.isNaN(means[scenario])) continue;
    const best = bestByCode[setting.code(scenario)];
    if (best === undefined || (means[scenario] < means[best] && !areAlike(means[scenario], means[best])))
      bestByCode[setting.code(scenario)] = scenario;
  }
  const scenarios = setting.order.flatMap((code) => bestByCode[code] ?? []);
  return setting.isQuantity ? scenarios : scenarios.sort((one, other) => means[one] - means[other]);
}

/** @param {Runs} runs @param {Measure} measure @param {Setting} setting @returns {Drawing} */
function bestDrawing(runs, measure, setting) {
  const scenarios = bestScenarios(runs, measure, setting);
  const groups = scenarios.map((scenario) => {
    const mean = measure.mean(scenario) ?? 0;
    return {
      scenario,
      mean,
      name: setting.textWithUnit(setting.code(scenario)),
      reach: measure.interval(scenario) ?? [mean, mean],
    };
  });
  const frame = groupFrame(
    groups,
    measure,
    namedAxis(
      setting.label,
      groups.map(({ name }) => name),
    ),
  );
  // The colours show the setting in which the best scenarios differ most.
  const variety = (/** @type {Setting} */ other) => new Set(scenarios.map((scenario) => other.code(scenario))).size;
  const [colouring] = colourings(runs)
    .filter((other) => other !== setting)
    .sort((one, other) => variety(other) - variety(one));
  const [, scale] = extent(groups.map(({ mean }) => Math.abs(mean))) ?? [0, 0];
  const texts = frame.isRows ? groups.map(({ mean }) => measureText(measure, mean, scale)) : undefined;
  return {
    ...frame.axes,
    topic: measure.key,
    legend: colourLegend(colouring, scenarios),
    endTexts: texts,
    paint(brush) {
      frame.paintZero(brush);
      for (const [place, { scenario, mean, reach }] of groups.entries()) {
        const colour = seriesColours[colouring?.code(scenario) ?? 0];
        brush.line(
          reach.map((value) => frame.at(place, value)),
          colour,
          1,
        );
        brush.dot(...frame.at(place, mean), colour, dotRadius(groups.length) + 0.5);
        if (texts) brush.text(...frame.at(place, reach[1]), texts[place], "right");
      }
    },
    marks: {
      count: groups.length,
      at: (place) => frame.at(place, groups[place].mean),
      lines: (place) => scenarioLines(runs, scenarios[place], [measure]),
      choose: (place) => runs.choose(scenarios[place] * runs.seeds),
    },
    rows: (isInView) =>
      runs.csv(
        scenarios.filter((_, place) => frame.shows(isInView, place)),
        [measure],
      ),
  };
}

/** Those of which less is better, and that the page has for every run. The burdens come first. @param {Runs} runs */
function judgedFigures(runs) {
  return [...new Set([...runs.burdens, ...runs.figures])].filter(
    ({ key, less_is_better }) => less_is_better && runs.isComplete(key),
  );
}

/** @param {Runs} runs */
export function bestChart(runs) {
  const settings = runs.varied.filter(({ values }) => values.length < runs.all.length);
  const figures = judgedFigures(runs);
  if (settings.length === 0 || figures.length === 0) return null;
  const chart = new RunChart(runs, "best", `The best ${runs.noun} for each value`);
  const figure = chart.choice("Lowest", runs.measuresOf(figures));
  const setting = chart.choice("For each", settings, likeliestSetting(settings));
  return chart.show(() => [
    bestDrawing(runs, figure.item, setting.item),
    `Each dot is the lowest of all matching ${runs.noun}s with that ${setting.item.label}${runs.seeds > 1 ? ", with the 95% interval of its mean" : ""}.${measureRemark(runs, figure.item)}`,
  ]);
}

/**
 * Scenarios that differ only in one list make a group. A group of baselines has no change to show.
 * @param {Runs} runs @param {Measure} change @param {Setting} over
 */
function spreadGroups(runs, change, over) {
  const { stride = 1, size = 1 } = over.list ?? {};
  const { means } = change.pooled();
  /** @type {Map<number, number[]>} */
  const byFirst = new Map();
  for (const scenario of runs.matching.filter((known) => !Number.isNaN(means[known]))) {
    const first = runs.number(scenario) - (Math.floor(runs.number(scenario) / stride) % size) * stride;
    if (!byFirst.get(first)?.push(scenario)) byFirst.set(first, [scenario]);
  }
  const others = runs.lists.filter((setting) => setting !== over);
  return [...byFirst.values()]
    .filter((scenarios) => scenarios.some((scenario) => runs.baselineOf(scenario) !== scenario))
    .map((scenarios) => {
      const changes = scenarios.map((scenario) => means[scenario]);
      const name = runs.traits(scenarios[0], others).join(", ") || `All ${runs.noun}s`;
      return {
        scenarios,
        name,
        others,
        reach: quartiles(changes),
        belowZero: changes.filter((value) => value < 0).length,
      };
    })
    .sort((one, other) => one.reach[2] - other.reach[2]);
}

/** @param {Runs} runs @param {Measure} change @param {Setting} over @returns {Drawing} */
function spreadDrawing(runs, change, over) {
  const groups = spreadGroups(runs, change, over);
  const ranks = { label: "Combinations of the other settings, by their median", isWhole: true };
  const frame = groupFrame(groups, change, { ...ranks, span: () => [-0.5, groups.length - 0.5] });
  const marked = groups.map(({ scenarios }) => scenarios.filter((scenario) => runs.hasUnplaceableTasks(scenario)));
  return {
    ...frame.axes,
    topic: change.key,
    legend: [
      { label: "Median", colour: "blue", shape: "dot" },
      { label: "Middle half", colour: "blue", shape: "pale" },
      { label: "Lowest to highest", colour: "grey", shape: frame.isRows ? "line" : "whisker" },
      ...unplaceableLegend(runs, marked.flat()),
    ],
    paint(brush) {
      frame.paintZero(brush);
      // Side by side, lines of full width would merge.
      const width = Math.min(Math.abs(frame.isRows ? 1 : (brush.toX(1) - brush.toX(0)) / brush.pixel / 3), 1);
      for (const [place, { reach }] of groups.entries()) {
        brush.line([frame.at(place, reach[0]), frame.at(place, reach[4])], "grey", Math.max(width, 0.1));
        const [one, other] = [
          frame.at(place + (frame.isRows ? 0.3 : -0.4), reach[1]),
          frame.at(place + (frame.isRows ? -0.3 : 0.4), reach[3]),
        ];
        brush.box([one[0], other[0]], [one[1], other[1]], "blue", 0.35);
      }
      for (const [place, { reach }] of groups.entries()) {
        brush.dot(...frame.at(place, reach[2]), "blue", dotRadius(4 * groups.length));
        for (const scenario of marked[place])
          brush.dot(...frame.at(place, change.mean(scenario) ?? 0), "ink", 3.5, "cross");
      }
    },
    marks: {
      count: groups.length,
      at: (place) => frame.at(place, groups[place].reach[2]),
      lines(place) {
        const { name, reach, belowZero, scenarios } = groups[place];
        const [min, p25, median, p75, max] = reach.map(changeText);
        const count = `Below 0 for ${fixed(belowZero, 0)} of ${countOf(scenarios.length, "value")} of ${over.label}`;
        return [name, `Median: ${median}`, `Middle half: ${p25} to ${p75}`, `All: ${min} to ${max}`, count];
      },
    },
    rows: (isInView) => [
      [
        "figure",
        "over",
        ...(groups[0]?.others ?? []).map(({ name }) => name),
        "min",
        "p25",
        "median",
        "p75",
        "max",
        "below_zero",
        "rows",
        "tasks_fit_no_host",
      ],
      ...groups
        .map(({ scenarios, others, reach, belowZero }, place) => [
          ...[change.key, over.name, ...others.map((setting) => setting.value(scenarios[0]))],
          ...[...reach.map((value) => change.cell(value)), belowZero, scenarios.length, marked[place].length],
        ])
        .filter((_, place) => frame.shows(isInView, place)),
    ],
  };
}

/** @param {Runs} runs */
export function spreadChart(runs) {
  const changes = judgedFigures(runs).map((figure) => runs.measure(figure, true));
  if (runs.lists.length < 2 || changes.length === 0) return null;
  const chart = new RunChart(runs, "spread", "The spread of a change");
  const figure = chart.choice("Figure", changes);
  const over = chart.choice("Over", runs.lists, likeliestSetting(runs.lists));
  return chart.show(() => [
    spreadDrawing(runs, figure.item, over.item),
    `Each box holds the ${runs.noun}s that differ only in ${over.item.label}.${measureRemark(runs, figure.item)}`,
  ]);
}
