// The columns of the summary, in words.

/** @typedef {{key: string, label: string, unit: string, meaning: string, lessIsBetter: boolean}} Figure */

/** Up to this `work_lost_share`, the page shows it only among all figures. */
export const negligibleWorkLost = 0.001;

/** Less is better unless a row ends in `false`. @type {[string, string, string, string, boolean?][]} */
const figureRows = [
  [
    "carbon_total_kg",
    "Total carbon",
    "kg CO2",
    "From the electricity used, plus the run's share of making the hardware.",
  ],
  [
    "carbon_operational_kg",
    "Operational carbon",
    "kg CO2",
    "Energy from the grid times its carbon intensity at that time.",
  ],
  [
    "carbon_embodied_kg",
    "Embodied carbon",
    "kg CO2",
    "The run's share of the carbon of making the hosts and batteries.",
  ],
  ["total_cost", "Total cost", "", "Energy and demand charges, in the currency of the prices."],
  ["energy_cost", "Energy cost", "", "Energy from the grid times its price at that time."],
  ["demand_cost", "Demand cost", "", "The charge for the peak power of each billing period."],
  [
    "grid_energy_kwh",
    "Grid energy",
    "kWh",
    "All energy taken from the grid, with facility overhead and battery charging.",
  ],
  ["host_energy_kwh", "Host energy", "kWh", "The energy that the hosts themselves used."],
  ["peak_power_kw", "Peak power", "kW", "The highest mean grid power of any quarter hour, as a utility meters it."],
  ["battery_charge_left_kwh", "Battery charge left", "kWh", "What the batteries hold at the end.", false],
  ["wait_p95_s", "Wait, 95th percentile", "s", "95% of the tasks started within this time of being ready."],
  ["wait_mean_s", "Mean wait", "s", "From ready to first start, over the tasks that started."],
  ["wait_p50_s", "Median wait", "s", "Half of the tasks started within this time of being ready."],
  ["wait_p99_s", "Wait, 99th percentile", "s", "99% of the tasks started within this time of being ready."],
  ["wait_max_s", "Longest wait", "s", "The longest that any task waited for its first start."],
  [
    "recorded_wait_mean_s",
    "Recorded mean wait",
    "s",
    "The mean wait in the job log that the workload came from.",
    false,
  ],
  [
    "recorded_wait_p95_s",
    "Recorded wait, 95th percentile",
    "s",
    "95% of the jobs in that log waited no longer.",
    false,
  ],
  ["delay_mean_s", "Mean delay", "s", "Waits, pauses, lost work and slowdown together, over the completed tasks."],
  ["delay_p95_s", "Delay, 95th percentile", "s", "95% of the completed tasks were delayed no longer."],
  [
    "bounded_slowdown_mean",
    "Bounded slowdown",
    "",
    "Time from ready to finish over run time, counting at least 10 s of it; 1 is ideal.",
  ],
  ["makespan_s", "Duration", "s", "Simulated time from the start until the last task ended."],
  ["cpu_utilization_mean", "CPU utilization", "share", "The share of all hosts' CPU capacity that was used.", false],
  ["work_lost_share", "Work lost", "share", "The share of the CPU and GPU work that tasks demanded and did not get."],
  ["tasks_total", "Tasks", "", "All tasks of the workload.", false],
  ["tasks_completed", "Tasks completed", "", "Tasks that ran to their end.", false],
  [
    "tasks_terminated",
    "Tasks terminated",
    "",
    "Tasks that never completed: they fit no host, reached their time limit, failed too often, or lost a parent.",
  ],
  ["tasks_late", "Tasks late", "", "Tasks that completed after their deadline."],
  ["task_failures", "Task failures", "", "Attempts that an outage ended."],
  ["hosts", "Hosts", "", "The machines of the topology.", false],
  ["cores", "Cores", "", "The CPU cores of all hosts.", false],
  ["host_boots", "Host boots", "", "How often a host that was switched off started again.", false],
  [
    "host_off_share",
    "Hosts switched off",
    "share",
    "The share of all hosts' time that they were off to save power.",
    false,
  ],
];

/** One that has no row here appears under its column's name. @param {string[]} keys @returns {Figure[]} */
export function describeFigures(keys) {
  const known = figureRows.filter(([key]) => keys.includes(key));
  const others = keys.filter((key) => !known.some(([other]) => other === key));
  return [
    ...known.map(([key, label, unit, meaning, lessIsBetter = true]) => ({ key, label, unit, meaning, lessIsBetter })),
    ...others.map((key) => ({ key, label: key, unit: "", meaning: "", lessIsBetter: false })),
  ];
}
