"""The unit of memory of a Parquet workload whose ids are strings of digits."""

import unittest

import pandas as pd
from studies import RESULTS, StudyTest, experiment


class DigitIds(StudyTest):
    def save(self, memory, time_unit, **keys):
        ids = ["4711", "4712", "4713"]
        times = pd.to_datetime(["2024-03-01"] * 3).as_unit(time_unit)
        tasks = {"id": ids, "submission_time": times, "cpu_count": 1, "cpu_capacity": 1000.0, "mem_capacity": memory}
        fragments = {"id": ids, "duration": 60_000, "cpu_usage": 500.0}
        (self.folder / "own").mkdir(exist_ok=True)
        pd.DataFrame(tasks).to_parquet(self.folder / "own/tasks.parquet")
        pd.DataFrame(fragments).to_parquet(self.folder / "own/fragments.parquet")
        workload = {"type": "ComputeWorkload", "pathToFile": "own", **keys}
        self.write("experiment.json", {**experiment(), "workloads": [workload]})

    def unit(self):
        self.run_study("--summary-only")
        return set(pd.read_csv(self.folder / RESULTS / "summary.csv")["memory_unit"])

    def test_two_readings_are_refused(self):
        for time_unit in "us", "ns":
            self.save(128_000, time_unit)
            self.assertRegex(self.refusal("run", "experiment.json"), "tasks.parquet: .*128,000.*memoryUnit")
        self.save(128_000, "ns", memoryUnit="MiB")
        self.assertEqual(self.unit(), {"MiB"})

    def test_the_published_layout_and_huge_values_are_kb(self):
        for memory, time_unit in (128_000, "ms"), (20_000_000, "ns"):
            self.save(memory, time_unit)
            self.assertEqual(self.unit(), {"kB"})


if __name__ == "__main__":
    unittest.main()
