// The data that the program puts in a page (src/results/report, src/climate/report), and what a chart is made of.

interface PageBase {
  title: string;
  version: string;
  warning_count: number;
  warnings: string[];
}

type Page = StudyPage | HistoryPage | ForecastPage;

// A column of the summary, in words.
interface Figure {
  key: string;
  label: string;
  unit: string;
  meaning: string;
  less_is_better: boolean;
}

interface StudyPage extends PageBase {
  kind: "study";
  run_count: number;
  seed_count: number;
  baseline: string;
  is_one_baseline: boolean;
  figures: Figure[];
  negligible_work_lost_share: number;
  // A list of codes or figures has one entry for each run on the page, or one for all.
  runs: {
    count: number;
    settings: {
      name: string;
      label: string;
      unit: string;
      is_number: boolean;
      values: (string | null)[];
      codes: number[];
    }[];
    figures: Record<string, (number | null)[]>;
    baselines: number[];
  };
  digests: Record<number, Digest | undefined>;
}

interface BinnedSeries {
  means: (number | null)[];
  peaks?: (number | null)[];
}

interface Digest {
  time_zero_ms: number;
  end_ms: number;
  bin_ms: number;
  running?: BinnedSeries;
  waiting?: BinnedSeries;
  utilization_percent?: BinnedSeries;
  power_kw?: BinnedSeries;
  battery_kwh?: BinnedSeries;
  carbon_g_per_kwh?: BinnedSeries;
  price_per_kwh?: BinnedSeries;
  waits: { limits_s: number[]; tasks: number[] };
  heat: string[];
  bands: { hosts: number; first: string; last: string }[];
}

interface JobCharts {
  sim_section: string;
  sypd: number | null;
  speed_count: number;
  speeds: [name: string, chunk: number, sypd: number, isOutlier: boolean][];
  job_count: number;
  jobs: [name: string, section: string, start_s: number, queue_s: number, run_s: number][];
  wall_time_s: Record<string, number>;
  section_count: number;
  sections: { name: string; jobs: number; queue_s: number; run_s: number; core_hours: number; energy_j: number }[];
}

interface HistoryPage extends PageBase {
  kind: "history";
  platform: string;
  figures: { key: string; label: string; value: number | null; unit: string; meaning: string; why_missing: string }[];
  notes: string[];
  left_out_count: number;
  charts: JobCharts;
}

interface Variant {
  set: [key: string, value: string][];
  jobs: number;
  runs: number;
  completed: number;
  ranges: ([p05: number, median: number, p95: number] | null)[];
  charts?: JobCharts;
}

interface ForecastPage extends PageBase {
  kind: "forecast";
  figures: { key: string; label: string; unit: string; needs: string }[];
  variants: Variant[];
}

type Span = [min: number, max: number];
type CsvCell = string | number | boolean | null | undefined;
type Child = Node | string | false | null | undefined;

interface Axis {
  label: string;
  // What is in view. That of a vertical axis may depend on the horizontal one.
  span: (across: Span) => Span;
  unit?: string; // Of the values. The ticks are in a multiple that suits them.
  isDate?: boolean; // Seconds since 1970.
  isWhole?: boolean;
  names?: { at: number; text: string }[]; // In place of numbers.
}

interface LegendEntry {
  label: string;
  colour: string; // The name of a colour of the palette.
  shape?: "line" | "faint" | "dot" | "ring" | "pale" | "diamond";
}

interface Line extends LegendEntry {
  values: (number | null)[];
  isOnRight?: boolean;
  isFilled?: boolean;
}

// What the pointer and the arrow keys can reach.
interface Marks {
  count: number;
  at: (index: number) => [x: number, y: number | null];
  lines: (index: number) => string[];
  find?: (x: number, y: number) => number; // By default the nearest. -1 for none.
  rowLength?: number; // For the up and down keys.
  choose?: (index: number) => void;
}

interface Drawing {
  x: Axis;
  y: Axis;
  right?: Axis;
  times?: number[]; // Where the steps of the lines begin.
  lines?: Line[];
  paint?: (brush: import("./brush.js").Brush) => void;
  legend?: LegendEntry[];
  marks: Marks;
  rows: () => CsvCell[][];
  height?: number;
  margins?: Span; // Left and right, for charts that must line up.
}
