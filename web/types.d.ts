// The data that the program puts in a page (src/results/report, src/climate/report), and what a chart is made of.

interface PageBase {
  title: string;
  version: string;
  warning_count: number;
  warnings: string[];
}

type Page = StudyPage | HistoryPage | ExperimentsPage | ForecastPage | TwinPage;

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
  figures: Figure[];
  negligible_work_lost_share: number;
  burdens: string[]; // The keys of the figures by which runs are judged: the net ones, if the summary has them.
  headlines: Record<string, number>; // For the figure of each headline card, the scenario with its lowest mean.
  baseline: string;
  is_one_baseline: boolean;
  runs: RunData;
  digests: Record<number, Digest | undefined>; // By the row in the summary.
  currency: string; // Empty if the experiment names none. It is also the unit of the figures of money.
  cost_bases: Record<number, CostBasis | undefined>; // By the scenario's number, for as many as there is room for.
  periods?: PeriodData;
  groups?: GroupData;
}

// A `name` is a position in `names`. The figures are means over the seeds.
type GroupRows = [
  name: number,
  tasks: number,
  mean_s: number | null,
  p95_s: number | null,
  recorded_s: number | null,
][];

interface GroupData {
  counts: Record<string, number>; // The names of each kind, with those for which the page has no room.
  names: [kind: string, name: string][];
  rows: Record<number, GroupRows | undefined>; // By the scenario's number, for as many as there is room for.
}

// What the cost of ownership of a scenario rests on. The first three sums are of all its hosts and batteries.
interface CostBasis {
  purchase: number;
  depreciation_per_year: number;
  upkeep_per_year: number;
  is_energy_priced: boolean;
  window_from_s: number;
  window_s: number;
  has_more_assets: boolean;
  assets: {
    name: string;
    purchase_price: number;
    lifetime_years: number;
    yearly_cost: number;
    speedup: number | null;
  }[];
}

interface PeriodData {
  noun: "day" | "week" | "month";
  columns: { key: string; label: string; unit: string }[];
  // The first seed of as many scenarios as there is room for, by their numbers. A row has a figure for each column.
  rows: Record<number, [start_s: number, ...figures: (number | null)[]][] | undefined>;
}

// A value for each row, of which row r has values[floor(r / stride) % values.length]. The columns of a sweep repeat so.
interface Cycle<Value> {
  stride: number;
  values: Value[];
}

interface SettingData {
  name: string;
  label: string;
  unit: string;
  values: (string | null)[];
  texts?: (string | null)[]; // For people, such as "idleSeconds 600" for an object, where they differ from the values.
  codes: Cycle<number>; // By scenario.
  // If it stands for one of the lists whose product the study is: scenario n has entry floor(n / stride) % size.
  list?: { stride: number; size: number };
  is_part_of_named_list: boolean;
}

// The rows of a page are whole scenarios, with a run for each seed.
interface RunData {
  scenarios?: number[]; // Their numbers, if the page has no room for all.
  seeds: Cycle<string>;
  settings: SettingData[];
  // The number of the baseline's scenario, or by scenario how far it is from there to its own baseline.
  baseline: number | Cycle<number | null>;
  has_unplaceable_tasks: Cycle<boolean>; // By scenario.
  // A figure that some run has is in one of these three. Only a large study uses the last two.
  figures: Record<string, Cycle<number | null>>;
  brief: Record<string, string>; // As base64 of 32-bit floats, with NaN for null.
  sampled: { scenarios: number[]; figures: Record<string, Cycle<number | null>> };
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
  load_kw?: BinnedSeries;
  generation_kw?: BinnedSeries;
  budget_kw?: BinnedSeries;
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
  has_queue_times: boolean;
  speed_count: number;
  speeds: [name: string, chunk: number, sypd: number, isOutlier: boolean][];
  job_count: number;
  jobs: [name: string, section: string, start_s: number, queue_s: number, run_s: number][];
  wall_time_s: Record<string, number>;
  section_count: number;
  // A sum is null unless every job of the section has its part recorded.
  sections: {
    name: string;
    jobs: number;
    queue_s: number | null;
    run_s: number;
    core_hours: number | null;
    energy_j: number | null;
  }[];
}

interface Losses {
  span_s: number; // Of the critical path, to which the parts add up; 0 without one.
  parts: { key: string; label: string; time_s: number }[];
  worst: { name: string; queue_s: number; failed_s: number; idle_s: number }[];
  slowest: { name: string; run_s: number; sypd: number | null }[];
  wasted: { attempts: number; run_s: number; core_hours: number | null };
}

interface HistoryPage extends PageBase {
  kind: "history";
  platform: string;
  figures: { key: string; label: string; value: number | null; unit: string; meaning: string; why_missing: string }[];
  notes: string[];
  left_out_count: number;
  member_count: number; // Each start date of each member counts.
  drops_outliers: boolean;
  losses: Losses;
  charts: JobCharts;
}

interface ExperimentsPage extends PageBase {
  kind: "experiments";
  columns: { key: string; label: string; unit: string }[];
  rows: { label: string; values: (number | null)[] }[];
}

// How far a running experiment has come. Its moments are seconds on the history's clock.
interface Progress {
  as_of: number;
  jobs_done: number;
  jobs_running: number;
  jobs_left: number;
  SY_done: number;
  SY_left: number;
  spent_core_hours: number | null;
  finish: { low: number; median: number; high: number } | null;
  actual: { calendar_days: number; Total_core_hours: number | null } | null;
}

interface Variant {
  set: [key: string, value: string][];
  jobs: number;
  runs: number;
  completed: number;
  chunks: number;
  cores: number | null;
  wallclock_s: number | null;
  fits: boolean | null; // Null without a deadline or a budget.
  progress?: Progress;
  ranges: ([low: number | null, median: number, high: number | null] | null)[];
  charts?: JobCharts;
}

interface ForecastPage extends PageBase {
  kind: "forecast";
  best: number | null; // The cheapest variant that fits.
  notes: string[]; // What the figures and their ranges rest on.
  figures: { key: string; label: string; unit: string; needs: string }[];
  variants: Variant[];
}

// The test tasks of a group, and the sums of their waits.
interface WaitSums {
  tasks: number;
  recorded_s: number;
  twin_s: number;
}

// Those with the most waiting come first. `count` includes the groups for which the page has no room.
interface NamedWaits {
  count: number;
  groups: (WaitSums & { name: string })[];
}

type TwinRow = "recorded" | "twin" | "fifo" | "past";

interface TwinPage extends PageBase {
  kind: "twin";
  // As in twin.json.
  statement: Record<TwinRow, Record<string, number>> & {
    hosts: number;
    cores: number;
    gpus: number;
    partitions: Record<string, number>;
    fit_from: string;
    test_from: string;
    test_to: string;
    tasks_fit: number;
    tasks_test: number;
    tasks_impossible: number;
    verdict: "good" | "rough" | "poor";
  };
  verdict_text: string;
  notes: string[];
  rows: [key: TwinRow, label: string][];
  stretch_s: number;
  by_time: (WaitSums & { start_s: number })[];
  by_class: NamedWaits;
  by_user: NamedWaits;
}

type Span = [min: number, max: number];
type CsvCell = string | number | boolean | null | undefined;
type Child = Node | string | false | null | undefined;
// Whether a place, or some of a stretch, of the horizontal axis is in view.
type IsInView = (from: number, to?: number) => boolean;

// The run or variant that a chart shows. Its saved files have `keys` in their name and as columns, and `text` as a caption.
interface Subject {
  keys: Record<string, string | number>;
  text: string;
}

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
  shape?: "line" | "faint" | "dot" | "ring" | "pale" | "diamond" | "cross" | "whisker";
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
  rows: (isInView: IsInView) => CsvCell[][];
  topic?: string; // The figure that was chosen, for the names of saved files.
  endTexts?: string[]; // What `paint` writes to the right of its marks, so that there is room for it.
  height?: number;
  margins?: Span; // Left and right, for charts that must line up.
}
