// The charts of a climate experiment's jobs, real or forecast.
import { rowAxis, spanAround, spanFromZero, timeAxis } from "./axes.js";
import { Chart } from "./chart.js";
import { el, note } from "./dom.js";
import {
  countOf,
  dateParts,
  extent,
  fixed,
  hasRealDates,
  moment,
  quantity,
  quantityElement,
  readable,
  unitFor,
} from "./format.js";
import { plainTable } from "./table.js";

const mostLanes = 24;
const mostRowsOfLane = 12;

/** @param {Subject | undefined} subject */
function caveatOf(subject) {
  return subject ? ` ${subject.text}.` : "";
}

/** @param {JobCharts} charts @param {Subject | undefined} subject */
function speedChart({ speeds, speed_count, sypd, sim_section }, subject) {
  const chunks = spanAround(speeds.flatMap(([, chunk]) => [chunk - 0.5, chunk + 0.5]));
  const radius = speeds.length > 1000 ? 1.5 : speeds.length > 150 ? 2.5 : 4;
  /** @type {LegendEntry[]} */
  const legend = [{ label: `${sim_section} job`, colour: "blue", shape: "dot" }];
  if (speeds.some(([, , , isOutlier]) => isOutlier)) legend.push({ label: "Outlier", colour: "red", shape: "diamond" });
  if (sypd !== null) legend.push({ label: `Overall: ${readable(sypd)}`, colour: "grey", shape: "line" });
  const part =
    speeds.length < speed_count
      ? ` Shown are ${fixed(speeds.length, 0)} of ${countOf(speed_count, "job")}: the fastest and slowest of each stretch.`
      : "";
  return new Chart("sypd", "SYPD by chunk", { subject }).show(
    {
      x: { label: "Chunk", isWhole: true, span: () => chunks },
      y: {
        label: "SYPD",
        unit: "years/day",
        span: ([from, to]) =>
          spanFromZero(
            [sypd, ...speeds.map(([, chunk, speed]) => (chunk >= from && chunk <= to ? speed : null))],
            1.12,
          ),
      },
      height: 280,
      legend,
      paint(brush) {
        if (sypd !== null)
          brush.line(
            chunks.map((chunk) => [chunk, sypd]),
            "grey",
          );
        for (const [, chunk, speed, isOutlier] of speeds) {
          brush.dot(chunk, speed, isOutlier ? "red" : "blue", isOutlier ? 6.5 : radius, isOutlier ? "diamond" : "dot");
        }
      },
      marks: {
        count: speeds.length,
        at: (index) => [speeds[index][1], speeds[index][2]],
        lines: (index) => [
          speeds[index][0],
          `SYPD: ${readable(speeds[index][2])}${speeds[index][3] ? ", an outlier" : ""}`,
        ],
      },
      rows: (isInView) => [["job", "chunk", "SYPD", "outlier"], ...speeds.filter(([, chunk]) => isInView(chunk))],
    },
    `The speed of each chunk while it ran. An outlier ran far longer or shorter than the rest.${part}${caveatOf(subject)}`,
  );
}

/** Each section has a lane, in order of its first job. Jobs that overlap share its height. @param {JobCharts["jobs"]} jobs @param {number} origin_s */
function layOutJobs(jobs, origin_s) {
  const bars = jobs
    .map(([name, section, start_s, queue_s, run_s]) => ({
      name,
      section,
      start: start_s - origin_s,
      queue_s,
      run_s,
      lane: 0,
      row: 0,
    }))
    .sort((one, other) => one.start - one.queue_s - (other.start - other.queue_s));
  const sections = [...new Set(bars.map(({ section }) => section))];
  const lanes = sections.length > mostLanes ? [...sections.slice(0, mostLanes - 1), "Other sections"] : sections;
  /** @type {number[][]} */
  const ends = lanes.map(() => []);
  for (const bar of bars) {
    bar.lane = Math.min(sections.indexOf(bar.section), lanes.length - 1);
    const rows = ends[bar.lane];
    const free = rows.findIndex((end) => end <= bar.start - bar.queue_s);
    bar.row = free >= 0 ? free : rows.length < mostRowsOfLane ? rows.length : rows.indexOf(Math.min(...rows));
    rows[bar.row] = Math.max(rows[bar.row] ?? -Infinity, bar.start + bar.run_s);
  }
  const placed = bars.map((bar) => {
    const height = 0.76 / ends[bar.lane].length;
    return { ...bar, height, y: 0.38 - bar.lane - (bar.row + 0.5) * height };
  });
  return { lanes, bars: placed };
}

/** @param {JobCharts} charts @param {Subject | undefined} subject */
function timelineChart({ jobs, job_count, has_queue_times }, subject) {
  const [first_s, last_s] = extent(
    jobs.flatMap(([, , start_s, queue_s, run_s]) => [start_s - queue_s, start_s + run_s]),
  ) ?? [0, 0];
  const isDate = hasRealDates([first_s, last_s]);
  const origin_s = isDate ? 0 : first_s;
  const { lanes, bars } = layOutJobs(jobs, origin_s);
  const hasQueueing = has_queue_times || bars.some(({ queue_s }) => queue_s > 0);
  const part =
    jobs.length < job_count
      ? ` Shown is a random sample, ${fixed(jobs.length, 0)} of ${countOf(job_count, "job")}.`
      : "";
  return new Chart("timeline", "Timeline of jobs", { subject }).show(
    {
      x: timeAxis([first_s - origin_s, Math.max(last_s, first_s + 1) - origin_s], isDate),
      y: rowAxis(lanes),
      height: 80 + lanes.length * (lanes.length > 8 ? 24 : 38),
      legend: [...(hasQueueing ? [{ label: "Queueing", colour: "orange" }] : []), { label: "Running", colour: "blue" }],
      paint(brush) {
        for (const { start, queue_s, y, height } of bars)
          brush.box([start - queue_s, start], [y - 0.45 * height, y + 0.45 * height], "orange");
        for (const { start, run_s, y, height } of bars)
          brush.box([start, start + (run_s || 0.001)], [y - 0.45 * height, y + 0.45 * height], "blue");
      },
      marks: {
        count: bars.length,
        at: (index) => [bars[index].start, bars[index].y],
        find(x, y) {
          const distances = bars.map((bar) =>
            Math.abs(bar.y - y) > Math.max(bar.height / 2, 0.1)
              ? Infinity
              : Math.max(bar.start - bar.queue_s - x, x - bar.start - bar.run_s, 0),
          );
          const least = Math.min(...distances);
          return least < Infinity ? distances.indexOf(least) : -1;
        },
        lines(index) {
          const { name, start, queue_s, run_s } = bars[index];
          return [
            name,
            `Started ${moment(start, isDate)}`,
            hasQueueing
              ? `Queued ${quantity(queue_s, "s")}, ran ${quantity(run_s, "s")}`
              : `Ran ${quantity(run_s, "s")}`,
          ];
        },
      },
      rows: (isInView) => [
        ["job", "section", isDate ? "start_utc" : "start_s", "queue_s", "run_s"],
        ...bars
          .filter(({ start, queue_s, run_s }) => isInView(start - queue_s, start + run_s))
          .map(({ name, section, start, queue_s, run_s }) => [
            name,
            section,
            isDate ? dateParts(start).iso : start,
            hasQueueing ? queue_s : null,
            run_s,
          ]),
      ],
    },
    `The completed attempt of each job, by section.${part}${caveatOf(subject)}`,
  );
}

/** @param {JobCharts} charts */
export function wallTime({ wall_time_s }) {
  return Object.values(wall_time_s).reduce((sum, seconds) => sum + seconds, 0);
}

/** @param {JobCharts} charts @param {Subject | undefined} subject */
function wallTimeChart(charts, subject) {
  const total_s = wallTime(charts);
  const uses = [
    ["sim_running", `${charts.sim_section} running`, "blue"],
    ["sim_queueing", `${charts.sim_section} queueing`, "orange"],
    ["other_running", "Others running", "sky"],
    ["other_queueing", "Others queueing", "pink"],
    ["nothing", "Pauses, failures", "grey"],
  ].map(([key, label, colour]) => {
    const seconds = charts.wall_time_s[key];
    const isUnknown = !charts.has_queue_times && key.endsWith("queueing") && seconds === 0;
    return {
      key,
      label,
      colour,
      seconds,
      isUnknown,
      share: isUnknown ? "unknown" : `${fixed((100 * seconds) / total_s, 1)}%`,
    };
  });
  const { size, name } = unitFor("s", total_s);
  const queueing = charts.has_queue_times
    ? ""
    : " Without submit times, queueing is unknown and counts among the pauses.";
  return new Chart("wall-time", "Where the wall time went", { subject }).show(
    {
      x: {
        label: `Wall time (${name})`,
        span: () =>
          spanFromZero(
            uses.map(({ seconds }) => seconds / size),
            1.02,
          ),
      },
      y: rowAxis(uses.map(({ label }) => label)),
      height: 300,
      endTexts: uses.map(({ share }) => share),
      paint(brush) {
        uses.forEach(({ colour, seconds, share }, row) => {
          brush.box([0, seconds / size], [-row - 0.3, -row + 0.3], colour);
          brush.text(seconds / size, -row, share, "right");
        });
      },
      marks: {
        count: uses.length,
        at: (row) => [uses[row].seconds / size, -row],
        find: (_, y) => Math.min(Math.max(Math.round(-y), 0), uses.length - 1),
        lines(row) {
          const { label, seconds, share, isUnknown } = uses[row];
          return [label, isUnknown ? share : `${quantity(seconds, "s", total_s)}, ${share}`];
        },
      },
      rows: (isInView) => [
        ["use", "wall_time_s"],
        ...uses
          .filter(({ seconds }) => isInView(0, seconds / size))
          .map(({ key, seconds, isUnknown }) => [key, isUnknown ? null : seconds]),
      ],
    },
    `${quantity(total_s, "s")} from the first known time of any attempt to the last. Each moment counts once, in the first bar that applies.${queueing}${caveatOf(subject)}`,
  );
}

/** @param {JobCharts} charts */
function sectionTable({ sections, section_count }) {
  const columns = /** @type {const} */ ([
    ["queue_s", "s", "submit time"],
    ["run_s", "s", ""],
    ["core_hours", "core h", "recorded CPUs"],
    ["energy_j", "J", "recorded energy"],
  ]);
  const rows = sections.map((sums) => ({
    cells: [sums.name, fixed(sums.jobs, 0), ...columns.map(([key, unit]) => quantityElement(sums[key], unit))],
  }));
  const lacking = columns.filter(([key]) => sections.some((sums) => sums[key] === null)).map(([, , what]) => what);
  const unknown = lacking.length > 0 ? ` A sum is unknown where a job has no ${lacking.join(" or no ")}.` : "";
  const part =
    sections.length < section_count
      ? ` These are the ${sections.length} longest of ${countOf(section_count, "section")}.`
      : "";
  return el(
    "div",
    { class: "panel" },
    el("h3", {}, "Sections"),
    note(`Sums over the jobs of each section. Jobs overlap, so they can exceed the wall time.${unknown}${part}`),
    plainTable("Sections", ["Section", "Jobs", "Queueing", "Running", "Allocated", "Energy"], "lr", rows),
  );
}

/** @param {JobCharts} charts @param {Subject} [subject] @returns {Child[]} */
export function jobCharts(charts, subject) {
  if (charts.job_count === 0)
    return [el("p", { class: "notice" }, "No job has completed, so there is nothing to draw.")];
  const pair = el(
    "div",
    { class: "pair" },
    charts.speeds.length > 0 && speedChart(charts, subject),
    wallTime(charts) > 0 && wallTimeChart(charts, subject),
  );
  return [pair, timelineChart(charts, subject), sectionTable(charts)];
}
