"""`rackcast import` gives the work that a log records: its CPU time, its GPUs and its nodes, and no more."""

import unittest

from test_import import SPEED, VM_HEADER, ImportTest, swf_job, workflow

HOUR_MS = 3_600_000
USUAL = {
    "JobID": "1", "Partition": "main", "Submit": "2025-05-01T00:00:00", "Start": "2025-05-01T01:00:00",
    "End": "2025-05-01T03:00:00", "NNodes": "1", "NCPUS": "1",
}  # fmt: skip
NEXT_DAY = {"Submit": "2025-05-02T00:00:00", "Start": "2025-05-02T01:00:00", "End": "2025-05-02T03:00:00"}


def dump(*rows):
    """Rows of sacct, by default of two hours on one CPU, with every column that any of them has."""
    columns = list({name: None for row in (USUAL, *rows) for name in row})
    lines = [columns, *([str({**USUAL, **row}.get(name, "")) for name in columns] for row in rows)]
    return "".join("|".join(line) + "\n" for line in lines)


class WorkTest(ImportTest):
    def convert(self, *arguments):
        self.tasks, self.fragments = super().convert(*arguments)
        return self.tasks

    def hours(self, usage="cpu_usage", mhz=SPEED[1]):
        """For each task, the hours of busy cores or GPUs on all its nodes."""
        rows = zip(self.tasks["node_count"], self.fragments[usage], self.fragments["duration"], strict=True)
        return [round(nodes * used / mhz * duration / HOUR_MS, 9) for nodes, used, duration in rows]


class Sacct(WorkTest):
    def sacct(self, *rows):
        return self.convert("sacct", self.write("jobs.txt", dump(*rows)), *SPEED, "--gpu-usage", 900)

    def assert_dump_refused(self, pattern, text):
        self.assert_refused(pattern, "sacct", self.write("jobs.txt", text), *SPEED)

    def test_rounding_up_to_equal_nodes_invents_no_work(self):
        job = {"NNodes": 3, "NCPUS": 10, "AllocTRES": "gres/gpu=4"}
        tasks = self.sacct({**job, "TotalCPU": "13:00:00"}, {**job, "JobID": 2})
        self.assert_columns(tasks, cpu_count=[4, 4], gpu_count=[2, 2])
        self.assertEqual((self.hours(), self.hours("gpu_usage", 900)), ([13, 20], [8, 8]))

    def test_cpu_time_may_be_that_of_user_and_system(self):
        self.sacct({"NCPUS": 4, "UserCPU": "02:30:00", "SystemCPU": "30:00.000"})
        self.assertEqual(self.hours(), [3])

    def test_cpu_time_of_the_first_node_alone_is_no_load(self):
        job = {"JobID": "8_1", "NNodes": 3, "NCPUS": 12, "TotalCPU": "06:00:00"}
        rows = [
            job,
            {"JobID": "8_1.batch", "TotalCPU": "06:00:00"},
            {"JobID": "8_1.extern", "TotalCPU": "00:00.004"},
            # The same task after a requeue, launched by srun.
            {**job, **NEXT_DAY},
            {"JobID": "8_1.batch", "TotalCPU": "00:00.100", **NEXT_DAY},
            {"JobID": "8_1.0", "TotalCPU": "06:00:00", **NEXT_DAY},
            {**job, "JobID": "8_2", "NNodes": 1},
            {"JobID": "8_2.batch", "TotalCPU": "06:00:00"},
            {**job, "JobID": "8_3"},
        ]
        self.sacct(*rows)
        self.assertEqual(self.hours(), [24, 6, 6, 6])
        self.assertIn("no CPU load is recorded for 1 task", self.warnings)
        self.sacct(*reversed(rows))
        self.assertEqual(self.hours(), [6, 6, 6, 24])

    def test_gpus_come_from_the_first_column_that_shows_them(self):
        columns = [
            ({"AllocTRES": "cpu=2,gres/gpu=6", "AllocGRES": "gpu:2"}, 6),
            ({"AllocTRES": "cpu=2", "AllocGRES": "nic:1,gpu:v100:4(IDX:0,2),gpu:k80:2", "ReqTRES": "gres/gpu=2"}, 6),
            ({"AllocGRES": "7696487:8"}, 8),
            ({"AllocGRES": "gpu:2080ti"}, 1),
            ({"AllocGRES": "gpumem:8"}, 0),
            ({"ReqTRES": "cpu=2,gres/gpu:a100=4"}, 4),
            ({"ReqGRES": "PER_NODE:gpu:3"}, 6),
            ({"ReqGRES": "PER_JOB:gpu:2"}, 2),
            ({"ReqGRES": "gpu:3", "NNodes": 1}, 3),
        ]
        self.sacct(*({"JobID": job, "NNodes": 2, "NCPUS": 2, **row} for job, (row, _) in enumerate(columns)))
        self.assertEqual(self.hours("gpu_usage", 900), [2 * gpus for _, gpus in columns])
        self.assert_dump_refused("jobs.txt:2: ReqGRES .* each node or", dump({"NNodes": 2, "ReqGRES": "gpu:2"}))

    def test_memory_may_be_in_the_requested_resources(self):
        self.assertEqual(self.sacct({"NNodes": 2, "ReqTRES": "cpu=2,mem=6G"})["mem_capacity"], [3072])

    def test_a_list_of_resources_that_is_cut_short_is_refused(self):
        for column, text in [("AllocTRES", "cpu=4,mem=8G,nod+"), ("AllocGRES", "gpu:te+"), ("ReqTRES", "cpu=4,gr+")]:
            self.assert_dump_refused(f"jobs.txt:2: {column} .* cut short", dump({column: text}))

    def test_a_heterogeneous_job_is_one_task_with_the_work_of_its_components(self):
        server = {"JobID": "40+0", "NCPUS": 2, "AllocTRES": "mem=64G", "TotalCPU": "01:00:00"}
        workers = {"JobID": "40+1", "NNodes": 3, "NCPUS": 24, "AllocTRES": "mem=3G,gres/gpu=6", "TotalCPU": "30:00:00"}
        tasks = self.sacct(
            server,
            {"JobID": "39"},
            {**workers, "Start": "2025-05-01T01:00:01", "End": "2025-05-01T03:00:01"},
            {**server, **NEXT_DAY, "TotalCPU": ""},
            {**workers, **NEXT_DAY, "TotalCPU": ""},
        )
        self.assert_columns(
            tasks,
            name=["40", "39", "40"],
            node_count=[4, 1, 4],
            cpu_count=[8, 1, 8],
            gpu_count=[2, 0, 2],
            mem_capacity=[65_536, 0, 65_536],
        )
        self.assertEqual((self.hours(), self.hours("gpu_usage", 900)), ([31, 2, 52], [12, 0, 12]))
        self.assertEqual(self.account["joined to its heterogeneous job"], 2)

    def test_components_in_other_partitions_stay_apart(self):
        tasks = self.sacct({"JobID": "4+0"}, {"JobID": "4+1", "Partition": "gpu"}, {"JobID": "4+2"})
        self.assert_columns(tasks, name=["4", "4+1"], node_count=[2, 1], partition=["main", "gpu"])
        self.assertIn('jobs.txt:3: "4+1" is in another partition', self.warnings)

    def test_each_task_of_an_array_that_ran_is_a_task(self):
        tasks = self.sacct(
            {"JobID": "70_1", "TotalCPU": "01:00:00"},
            {"JobID": "70_2", "TotalCPU": "00:30:00", "Eligible": "2025-05-01T00:45:00"},
            {"JobID": "70_[3%2]"},
            {"JobID": "70_[4-6%2]", "Start": USUAL["End"]},
            {"JobID": "70_[7,9]", "Start": "Unknown", "End": "Unknown"},
        )
        self.assert_columns(tasks, name=["70_1", "70_2", "70_[3%2]"], recorded_wait=[HOUR_MS, HOUR_MS / 4, HOUR_MS])
        self.assertEqual(self.hours(), [1, 0.5, 2])
        self.assert_dump_refused(r'jobs.txt:2: JobID is "70_\[4-6\]"', dump({"JobID": "70_[4-6]"}))

    def test_rows_above_the_first_header_are_refused(self):
        header, row = dump({}).splitlines(keepends=True)
        for text in [row, row * 50, row + header + row]:
            self.assert_dump_refused("jobs.txt:1: the header line is missing", text)
        self.assert_dump_refused("jobs.txt:2: the header lacks the column JobID", "May\n" + header[3:] + row)


class OtherFormats(WorkTest):
    def test_an_swf_job_holds_its_allocated_processors(self):
        log = swf_job(1, run=3600, allocated=10, asked=3, cpu=1800) + swf_job(2, run=3600, allocated=-1, asked=7)
        arguments = ("swf", self.write("log.swf", log + swf_job(3, run=3600, allocated=2)), *SPEED)
        self.assert_columns(self.convert(*arguments, "--cores-per-node", 4), node_count=[3, 2, 1], cpu_count=[4, 4, 2])
        self.assertEqual(self.hours(), [5, 7, 2])
        self.assertEqual(self.convert(*arguments, "--processors", "requested")["node_count"], [3, 7, 2])

    def test_an_swf_job_that_has_only_parts_is_their_sum(self):
        log = [
            swf_job(1, run=7200),
            swf_job(1, run=3600, status=2),
            swf_job(2, submit=9, run=3600, allocated=4, cpu=1800, status=2),
            swf_job(1, run=3600, status=3),
            swf_job(2, submit=-1, run=7200, allocated=4, cpu=7200, status=4),
        ]
        tasks = self.convert("swf", self.write("log.swf", "".join(log)), *SPEED)
        self.assert_columns(tasks, id=[1, 2], submission_time=[0, 9000], duration=[2 * HOUR_MS, 3 * HOUR_MS])
        self.assertEqual((self.hours(), self.account["part of a job"]), ([2, 10], 3))

    def test_wfformat_1_6_is_read_like_1_5(self):
        run = ([{"id": "a"}, {"id": "b", "parents": ["a"]}], [{"id": name, "runtimeInSeconds": 3} for name in "ab"])
        tasks = self.convert("wfformat", self.write("run.json", workflow(*run, "1.6")), *SPEED)
        self.assert_columns(tasks, duration=[3000, 3000], parents=[[], [1]])
        self.assert_refused("1.5 and 1.6", "wfformat", self.write("run.json", workflow(*run, "1.7")), *SPEED)

    def wta(self, *options, **columns):
        usual = {"ts_submit": 0, "runtime": HOUR_MS, "resource_amount_requested": 1.0}
        table = {name: [value] * len(columns["id"]) for name, value in usual.items()}
        self.write("t/tasks/schema-1.0/part.0.parquet", {**table, **columns})
        return self.convert("wta", "t", *SPEED, *options)

    def test_wta_ids_may_count_within_each_workflow(self):
        tasks = self.wta(workflow_id=[5, 6, 6, 5, 6], id=[1, 2, 1, 2, 3], parents=[[], [], [2], [1, 3], [1, 2]])
        self.assert_columns(tasks, name=["5/1", "6/2", "6/1", "5/2", "6/3"], parents=[[], [], [2], [1], [2, 3]])

    def test_a_wta_task_is_spread_over_nodes(self):
        tasks = self.wta("--cores-per-node", 16, id=[1, 2, 3], resource_amount_requested=[50, 16, 0.25])
        self.assert_columns(tasks, node_count=[4, 1, 1], cpu_count=[13, 16, 1])
        self.assertEqual(self.hours(), [50, 16, 0.25])

    def test_no_time_is_made_up_for_a_wta_task(self):
        tasks = self.wta(
            workflow_id=[1, 1, 1, 1, 2],
            id=[1, 2, 3, 4, 5],
            ts_submit=[800, 700, 900, -1, -1],
            runtime=[10, -1, -1, 20, 30],
            parents=[[], [1], [2], [3], []],
        )
        self.assert_columns(tasks, name=["1", "4"], submission_time=[800, 700], parents=[[], [1]])
        self.assertEqual((self.account["no run time"], self.account["no submit time"]), (2, 1))

    def test_bitbrains_files_may_be_in_subfolders(self):
        for name, usage in [("fast/2013-8/7.csv", 10), ("rnd/2013-8/7.csv", 20), ("rnd/2013-9/7.csv", 30)]:
            self.write(f"vms/{name}", f"{VM_HEADER}1000,1,2600,{usage},0,1024\n")
        self.write("vms/__MACOSX/7.csv", "no table")
        self.assertEqual(self.convert("bitbrains", "vms")["name"], ["fast/2013-8/7", "rnd/2013-8/7", "rnd/2013-9/7"])
        self.assertEqual(self.fragments["cpu_usage"], [10, 20, 30])

    def test_a_speed_in_another_unit_is_refused(self):
        for options, message in [
            (["--core-speed", 3.1], "--core-speed is 3.1, but its unit is MHz; for 3.1 GHz, give 3100"),
            (["--core-speed", 3_100_000], "one core in MHz"),
            ([*SPEED, "--gpu-usage", 1.4], "--gpu-usage is 1.4"),
        ]:
            self.assertIn(message, self.rackcast("import", "sacct", "jobs.txt", "-o", "out", *options, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
