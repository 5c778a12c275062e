// The charts of one run, from its digest.
import { namedAxis, spanFromZero, timeAxis } from "./axes.js";
import { Chart } from "./chart.js";
import { el, hint, note } from "./dom.js";
import { countOf, dateParts, fixed, hasRealDates, indices, moment, quantity } from "./format.js";
import { heatColour } from "./palette.js";
import { Zoom } from "./zoom.js";

// A track that `isBare` is a line of means alone, beside the main one of its chart.
/** @typedef {{label: string, column: string, unit: string, colour: string, series?: BinnedSeries, isOnRight?: boolean, isBare?: boolean}} Track */

// One for each 2% of CPU use.
const heatLetters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmno";

/** The bins of a digest, on the axis that its charts share. */
class Bins {
  /** @param {Digest} digest */
  constructor({ time_zero_ms, end_ms, bin_ms }) {
    this.isDate = hasRealDates([time_zero_ms / 1000, (time_zero_ms + end_ms) / 1000]);
    this.count = Math.ceil(end_ms / bin_ms);
    this.width_s = bin_ms / 1000;
    this.edges = indices(this.count + 1).map(
      (bin) => ((this.isDate ? time_zero_ms : 0) + Math.min(bin * bin_ms, end_ms)) / 1000,
    );
    this.axis = timeAxis([this.edges[0], this.edges[this.count]], this.isDate);
    this.column = this.isDate ? "start_utc" : "start_s";
    /** @type {Span} */
    this.margins = [84, 68];
  }

  /** @param {number} time_s */
  at(time_s) {
    return Math.min(Math.max(Math.floor((time_s - this.edges[0]) / this.width_s), 0), this.count - 1);
  }

  /** @param {number} bin */
  middle(bin) {
    return (this.edges[bin] + this.edges[bin + 1]) / 2;
  }

  /** @param {IsInView} isInView */
  within(isInView) {
    return indices(this.count).filter((bin) => isInView(this.edges[bin], this.edges[bin + 1]));
  }

  /** @param {number} bin */
  cell(bin) {
    return this.isDate ? dateParts(this.edges[bin]).iso : this.edges[bin];
  }
}

/** @param {Bins} bins @param {Track[]} wanted @param {string} label Of the left axis. @param {number} height @returns {Drawing} */
function trackDrawing(bins, wanted, label, height) {
  const tracks = wanted.flatMap(({ series, ...track }) => (series ? [{ ...track, ...series }] : []));
  const closed = (/** @type {(number | null)[]} */ values) => [...values, values[values.length - 1]];
  /** @type {Line[]} */
  const lines = tracks.flatMap(({ label: name, colour, isOnRight, isBare, means, peaks }) => [
    { label: name, colour, isOnRight, values: closed(means), isFilled: !isOnRight && !isBare },
    ...(peaks
      ? [{ label: `${name}, peak`, colour, isOnRight, values: closed(peaks), shape: /** @type {const} */ ("faint") }]
      : []),
  ]);
  /** @param {boolean} isOnRight @returns {Axis["span"]} */
  const spanOn =
    (isOnRight) =>
    ([from, to]) =>
      spanFromZero(
        lines
          .filter((line) => !line.isOnRight === !isOnRight)
          .flatMap(({ values }) => values.slice(bins.at(from), bins.at(to) + 1)),
      );
  const second = tracks.find((track) => track.isOnRight);
  return {
    x: bins.axis,
    y: { label, unit: tracks[0].unit, isWhole: tracks[0].unit === "", span: spanOn(false) },
    right: second && { label: "Intensity", unit: second.unit, span: spanOn(true) },
    times: bins.edges,
    lines,
    height,
    margins: bins.margins,
    marks: {
      count: bins.count,
      at: (bin) => [bins.middle(bin), null],
      find: (time_s) => bins.at(time_s),
      lines: (bin) => [
        moment(bins.edges[bin], bins.isDate),
        ...tracks.map(
          ({ label: name, unit, means, peaks }) =>
            `${name}: ${quantity(means[bin], unit)}${peaks ? `, peak ${quantity(peaks[bin], unit)}` : ""}`,
        ),
      ],
    },
    rows: (isInView) => [
      [
        bins.column,
        "length_s",
        ...tracks.flatMap(({ column, peaks, unit, isBare }) =>
          peaks || (unit !== "%" && !isBare) ? [`mean_${column}`, `peak_${column}`] : [`mean_${column}`],
        ),
      ],
      ...bins
        .within(isInView)
        .map((bin) => [
          bins.cell(bin),
          Math.round(1000 * (bins.edges[bin + 1] - bins.edges[bin])) / 1000,
          ...tracks.flatMap(({ means, peaks, unit, isBare }) =>
            peaks || (unit !== "%" && !isBare) ? [means[bin], (peaks ?? means)[bin]] : [means[bin]],
          ),
        ]),
    ],
  };
}

/** @param {Digest} digest @param {Bins} bins @returns {Drawing} */
function heatDrawing({ heat, bands }, bins) {
  const percentAt = (/** @type {number} */ band, /** @type {number} */ bin) => 2 * heatLetters.indexOf(heat[band][bin]);
  const colours = indices(heatLetters.length).map((level) => [...heatColour(level / 50), 255]);
  const pixels = new ImageData(bins.count, bands.length);
  for (let cell = 0; cell < bins.count * bands.length; ++cell) {
    pixels.data.set(colours[percentAt(Math.floor(cell / bins.count), cell % bins.count) / 2], 4 * cell);
  }
  const image = el("canvas", { width: bins.count, height: bands.length });
  image.getContext("2d")?.putImageData(pixels, 0, 0);
  let hosts = 0;
  const names = bands.map((band, row) => {
    hosts += band.hosts;
    return { at: -row, text: fixed(hosts - band.hosts + 1, 0) };
  });
  return {
    x: bins.axis,
    y: {
      label: "Host number",
      span: () => [0.5 - bands.length, 0.5],
      names: names.filter((_, row) => row % Math.ceil(bands.length / 8) === 0),
    },
    height: Math.min(110 + 10 * bands.length, 290),
    margins: bins.margins,
    legend: indices(5).map((stop) => ({ label: stop ? `${25 * stop}%` : "0% of the CPU used", colour: `heat${stop}` })),
    paint: (brush) =>
      brush.image(image, [bins.edges[0], bins.edges[0] + bins.count * bins.width_s], [0.5 - bands.length, 0.5]),
    marks: {
      count: bins.count * bands.length,
      rowLength: bins.count,
      at: (cell) => [bins.middle(cell % bins.count), -Math.floor(cell / bins.count)],
      find: (time_s, y) => Math.min(Math.max(Math.round(-y), 0), bands.length - 1) * bins.count + bins.at(time_s),
      lines(cell) {
        const [row, bin] = [Math.floor(cell / bins.count), cell % bins.count];
        const { first, last, hosts: count } = bands[row];
        return [
          moment(bins.edges[bin], bins.isDate),
          count > 1 ? `${countOf(count, "host")}, ${first} to ${last}` : first,
          `CPU used: about ${percentAt(row, bin)}%`,
        ];
      },
    },
    rows: (isInView) => [
      ["first_host", "last_host", "hosts", bins.column, "cpu_used_percent"],
      ...bands.flatMap((band, row) =>
        bins.within(isInView).map((bin) => [band.first, band.last, band.hosts, bins.cell(bin), percentAt(row, bin)]),
      ),
    ],
  };
}

/** @param {Digest["waits"]} waits @returns {Drawing} */
function waitDrawing({ limits_s, tasks: allTasks }) {
  const tasks = allTasks.slice(0, Math.max(5, ...allTasks.map((count, index) => (count > 0 ? index + 1 : 0))));
  const total = tasks.reduce((sum, count) => sum + count, 0);
  const limit = (/** @type {number} */ index) =>
    limits_s[index] === 60 ? "1 min" : limits_s[index] === 3600 ? "1 h" : quantity(limits_s[index], "s");
  const names = tasks.map((_, index) =>
    index === 0 ? "none" : index < limits_s.length ? `≤ ${limit(index)}` : `> ${limit(index - 1)}`,
  );
  const share = (/** @type {number} */ index) => quantity(tasks[index] / total, "share");
  return {
    x: namedAxis("Wait before the first start", names),
    y: { label: "Tasks", isWhole: true, span: () => spanFromZero(tasks, 1.16) },
    height: 240,
    paint(brush) {
      const hasRoom = brush.toX(1) - brush.toX(0) > 44 * brush.pixel;
      tasks.forEach((count, index) => {
        brush.box([index - 0.38, index + 0.38], [0, count], "blue");
        if (count > 0 && hasRoom) brush.text(index, count, share(index), "above");
      });
    },
    marks: {
      count: tasks.length,
      at: (index) => [index, null],
      find: (x) => Math.min(Math.max(Math.round(x), 0), tasks.length - 1),
      lines: (index) => [`Wait: ${names[index]}`, `${countOf(tasks[index], "task")}, ${share(index)}`],
    },
    rows: (isInView) => [
      ["wait_above_s", "wait_up_to_s", "tasks"],
      ...tasks
        .map((count, index) => [limits_s[index - 1], limits_s[index], count])
        .filter((_, index) => isInView(index)),
    ],
  };
}

/** What stands behind the grid's power, in a run with plants or a budget. @param {Digest} digest @returns {Track[]} */
function siteTracks(digest) {
  return [
    { label: "Load", column: "load_kw", colour: "ink", series: digest.load_kw },
    { label: "Generation", column: "generation_kw", colour: "green", series: digest.generation_kw },
    { label: "Budget", column: "budget_kw", colour: "red", series: digest.budget_kw },
  ].map((track) => ({ ...track, unit: "kW", isBare: true }));
}

/** @param {Digest} digest */
function powerMeaning({ carbon_g_per_kwh, load_kw }) {
  const carbon = ", and how much carbon a kWh stands for at that time, averaged over the hosts' sites";
  const load = " The load is what hosts and overhead need, before any plant or battery helps.";
  return `What all hosts, overhead and batteries take from the grid${carbon_g_per_kwh ? carbon : ""}.${load_kw ? load : ""}`;
}

/** @param {Digest} digest @param {Subject | undefined} subject */
function chartsOverTime(digest, subject) {
  const bins = new Bins(digest);
  // The address keeps this zoom, so the next run that is opened shows the same stretch of time.
  const zoom = new Zoom("time");
  /** @param {string} name @param {string} title @param {string} axis @param {string} meaning @param {Track[]} tracks */
  const chart = (name, title, axis, meaning, ...tracks) =>
    tracks[0].series &&
    new Chart(name, title, { zoom, subject }).show(
      trackDrawing(bins, tracks, axis, name === "power" ? 270 : 200),
      meaning,
    );
  const carbon = digest.carbon_g_per_kwh;
  const band = Math.max(...digest.bands.map(({ hosts }) => hosts));
  return [
    note(
      `Each step is the mean of ${quantity(bins.width_s, "s")}, and a pale line is its peak.`,
      hint("Drag across a chart, or pinch it, to zoom them all."),
    ),
    chart(
      "power",
      carbon ? "Power and carbon intensity" : "Power",
      "Power",
      powerMeaning(digest),
      { label: "Grid power", column: "power_kw", unit: "kW", colour: "blue", series: digest.power_kw },
      ...siteTracks(digest),
      {
        label: "Carbon intensity",
        column: "carbon_g_per_kwh",
        unit: "g CO₂/kWh",
        colour: "orange",
        series: carbon,
        isOnRight: true,
      },
    ),
    chart("price", "Electricity price", "Price", "In the currency of the inputs, averaged over the hosts' sites.", {
      label: "Price",
      column: "price_per_kwh",
      unit: "per kWh",
      colour: "red",
      series: digest.price_per_kwh,
    }),
    chart("battery", "Battery charge", "Charge", "What all batteries hold.", {
      label: "Charge",
      column: "battery_kwh",
      unit: "kWh",
      colour: "pink",
      series: digest.battery_kwh,
    }),
    chart(
      "tasks",
      "Running and waiting tasks",
      "Tasks",
      "A task waits while it is queued, held back or its host boots. One that waits for a parent is not counted.",
      { label: "Running", column: "running", unit: "", colour: "blue", series: digest.running },
      { label: "Waiting", column: "waiting", unit: "", colour: "orange", series: digest.waiting },
    ),
    chart("utilization", "CPU utilization", "Used", "The share of all hosts' CPU capacity in use.", {
      label: "CPU used",
      column: "utilization_percent",
      unit: "%",
      colour: "green",
      series: digest.utilization_percent,
    }),
    new Chart("hosts", "Hosts over time", { zoom, subject }).show(
      heatDrawing(digest, bins),
      `How busy the CPUs are. Each row is ${band > 1 ? `the mean of up to ${countOf(band, "neighbouring host")}` : "one host"}.`,
    ),
  ];
}

/** @param {Digest} digest @param {Subject} [subject] @returns {Child[]} */
export function courseCharts(digest, subject) {
  const hasWaits = digest.waits.tasks.some((count) => count > 0);
  const meaning =
    "How long tasks waited from being ready to their first start. Each bar begins where the one before it ends.";
  return [
    ...(digest.end_ms > 0
      ? chartsOverTime(digest, subject)
      : [note("This run takes no time, so it has no course to draw.")]),
    hasWaits && new Chart("waits", "The spread of waits", { subject }).show(waitDrawing(digest.waits), meaning),
  ];
}
