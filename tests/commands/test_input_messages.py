"""Refusals and warnings say all that is wrong with the inputs, and what was probably meant, in every command."""

import bz2
import lzma
import unittest

import pyarrow as pa
import pyarrow.parquet as pq
from harness import CommandTest

HOST = {
    "cpu": {"coreCount": 4, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 200, "maxPower": 400},
}
TASKS = "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n"
FRAGMENTS = "id,duration,cpu_usage\n"
TASK_COLUMNS = {"id": [1], "submission_time": [0], "cpu_count": [1], "cpu_capacity": [1], "mem_capacity": [0]}
FRAGMENT_COLUMNS = {"id": [1], "duration": [9], "cpu_usage": [1]}


class Messages(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("w/tasks.csv", TASKS + "1,0,1,1,1\n")
        self.write("w/fragments.csv", FRAGMENTS + "1,9,1\n")
        self.topology()
        workloads = [{"type": "ComputeWorkload", "pathToFile": "w", "memoryUnit": "MiB"}]
        self.write("e.json", {"name": "e", "topologies": [{"pathToFile": "t.json"}], "workloads": workloads})

    def topology(self, host=HOST, **source):
        self.write("t.json", {"clusters": [{"hosts": [host], "powerSource": source}]})

    def parquet(self, fragments=FRAGMENT_COLUMNS, **tasks):
        (self.folder / "w/tasks.csv").unlink(missing_ok=True)
        self.write("w/tasks.parquet", TASK_COLUMNS | tasks)
        self.write("w/fragments.parquet", fragments)

    def assert_problems(self, *patterns):
        lines = self.refusal("validate", "e.json").splitlines()
        self.assertEqual(len(lines), len(patterns), lines)
        for line, pattern in zip(lines, patterns, strict=True):
            self.assertRegex(line, pattern)

    def warnings(self):
        return self.rackcast("validate", "e.json").stderr

    def test_a_cell_that_is_no_number_hides_no_other_problem(self):
        self.write("w/tasks.csv", TASKS + "1,soon,many,1,1\n2,0,-2,1,-3\n,0,1,1,1\n")
        self.write("w/fragments.csv", FRAGMENTS + "1,long,1\n2,-4,-5\n")
        self.write("c.csv", "timestamp,carbon_intensity\nnoon,1\n0,-6\n")
        self.topology(carbonTracePath="c.csv")
        self.assert_problems(
            'c.csv:2: timestamp is "noon"',
            "c.csv:3: carbon_intensity is -6",
            "tasks.csv:4: id is empty",
            'tasks.csv:2: submission_time is "soon".*task "1"',
            'tasks.csv:2: cpu_count is "many"',
            'fragments.csv:2: duration is "long"',
            "tasks.csv:3: cpu_count of task 2 is -2",
            "tasks.csv:3: mem_capacity of task 2 is -3",
            "fragments.csv:3: duration of task 2 is -4",
            "fragments.csv:3: cpu_usage of task 2 is -5",
        )

    def test_a_repeated_id_or_a_missing_column_hides_no_other_problem(self):
        columns = {name: values * 2 for name, values in TASK_COLUMNS.items()} | {"mem_capacity": [0, -1]}
        columns["CPU_Count"] = columns.pop("cpu_count")
        (self.folder / "w/tasks.csv").unlink(missing_ok=True)
        self.write("w/tasks.parquet", columns)
        self.write("w/fragments.parquet", "")
        self.assert_problems(
            "fragments.parquet: the file is empty",
            "row 2: the id 1 is that of an earlier task",
            'cpu_count is missing.*did you mean cpu_count for "CPU_Count"',
            "row 2: mem_capacity is -1",
        )

    def test_five_cells_of_a_column_are_listed(self):
        for cell in ("-1", "x"):
            self.write("w/fragments.csv", FRAGMENTS + f"1,9,{cell}\n" * 9)
            self.assert_problems(*(f"csv:{line}: cpu_usage" for line in range(2, 6)), "csv:6: .*more in this column")

    def test_bad_fragments_are_listed_however_far_apart_they_lie(self):
        rows = 600_000
        columns = {name: values * rows for name, values in FRAGMENT_COLUMNS.items()}
        columns["id"][300_000] = None
        columns["duration"][rows - 1] = -7
        for row in (0, 5000, 300_001, 400_000, 500_000, 550_000):
            columns["cpu_usage"][row] = -1
        self.parquet()
        pq.write_table(pa.table(columns), self.folder / "w/fragments.parquet", row_group_size=100_000)
        self.assert_problems(
            "row 300001: id is empty",
            "row 600000: duration of task 1 is -7",
            "row 1: cpu_usage of task 1 is -1",
            "row 5001: cpu_usage of task 1 is -1",
            "row 300002: cpu_usage is -1",
            "row 400001: cpu_usage of task 1 is -1",
            "row 500001: cpu_usage of task 1 is -1.*more in this column",
        )

    def test_a_missing_price_is_shown_as_it_was_written(self):
        self.write("p.csv", "timestamp,price_per_kwh\n0,\n1,n/a\n")
        self.topology(priceTracePath="p.csv")
        self.assert_problems("p.csv:2: price_per_kwh is empty", 'p.csv:3: price_per_kwh is "n/a"')

    def test_files_that_were_joined_may_repeat_their_header(self):
        self.write("w/tasks.csv", f"\ufeff{TASKS}1,0,1,1,1\n\ufeff{TASKS}2,0,1,1,1\n")
        self.write("w/fragments.csv", f"{FRAGMENTS}1,9,1\n{FRAGMENTS}2,9,1\n")
        done = self.rackcast("validate", "e.json")
        self.assertEqual(done.stderr, "")
        self.assertIn("2 tasks", done.stdout)

    def test_a_misspelt_optional_column_of_a_parquet_file_is_refused_unless_it_changes_no_figure(self):
        self.parquet(FRAGMENT_COLUMNS | {"gpu_usge": [1]}, nodeCount=[2])
        self.assertRegex(self.refusal("validate", "e.json"), '"nodeCount".*to node_count.*\n.*"gpu_usge".*to gpu_usage')
        self.parquet(Name=["a"])
        self.assertRegex(self.warnings(), '"Name".*mean name.\n$')
        self.parquet(FRAGMENT_COLUMNS | {"cpu_count": [1]}, game=[1], deadline=[-1], Deadline=[1])
        self.assertEqual(self.warnings(), "")

    def test_submissions_of_a_parquet_file_that_look_like_seconds_are_warned_of(self):
        self.parquet(submission_time=[1_741_800_900])
        self.assertIn("submission_time begins at 1741800900, which is read as milliseconds", self.warnings())
        self.parquet(submission_time=[1_741_800_900_000])
        self.assertEqual(self.warnings(), "")

    def test_memory_in_bits_is_warned_of(self):
        for size, warning in [
            ("16 gb", 'memorySize is "16 gb", which is 1907.35 MiB'),
            ("16 GB", "^$"),
            ("9 Gbit", "^$"),
        ]:
            self.topology(HOST | {"memory": {"memorySize": size}})
            self.assertRegex(self.warnings(), warning)

    def test_a_path_that_is_almost_there_gets_the_nearest_name(self):
        self.write("carbon.csv", "")
        self.topology(carbonTracePath="carbn.csv")
        (self.folder / "w/fragments.csv").rename(self.folder / "w/Fragments.csv")
        self.assert_problems('its folder has "carbon.csv"$', 'its folder has "Fragments.csv"$')
        self.assertIn('its folder has "e.json"', self.refusal("validate", "E.json"))
        self.assertNotIn("its folder has", self.refusal("validate", "x.json"))

    def test_a_packed_file_is_called_by_its_format(self):
        for name, packed in [("bzip2", bz2.compress(b"1")), ("xz", lzma.compress(b"1")), ("zip", b"PK\x03\x04")]:
            message = self.refusal("import", "swf", self.write("log", packed), "-o", "out", "--core-speed", 1000)
            self.assertRegex(message, f"log: is not text, but .*{name}")

    def test_every_command_gives_the_same_refusal(self):
        self.write("w/fragments.csv", FRAGMENTS + "1,9,-1\n")
        self.topology(HOST | {"count": 2.5})
        self.write("m.csv", "timestamp,power_draw\n0,1\n")
        expected = self.refusal("validate", "e.json")
        self.assertRegex(expected, "count is 2.5.*\n.*cpu_usage of task 1 is -1")
        vary = ("--vary", "topology.clusters[0].count", "--min", 1, "--max", 2, "--until", "wait_max_s<=1")
        for command in [
            ("run",),
            ("show",),
            ("size", *vary),
            ("fit", "--measured", "m.csv"),
            ("submit", "--shards", 1, "--dry-run"),
        ]:
            with self.subTest(command):
                self.assertEqual(self.refusal(*command, "e.json"), expected)
        self.assertFalse((self.folder / "output").exists())


if __name__ == "__main__":
    unittest.main()
