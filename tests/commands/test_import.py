"""`rackcast import`: each format's rules on small inputs, and the totals of real samples."""

import gzip
import math
import re
import unittest

import pyarrow as pa
import pyarrow.parquet as pq
from harness import SANITIZERS, SHARED, CommandTest, needs_shared

SPEED = ("--core-speed", 2000)
MAPS_HEADER = "Datetime (UTC),Zone id,Carbon intensity gCO₂eq/kWh (direct),Carbon intensity gCO₂eq/kWh (Life cycle)\n"
VM_HEADER = (
    "Timestamp [ms],CPU cores,CPU capacity provisioned [MHZ],CPU usage [MHZ],CPU usage [%],"
    "Memory capacity provisioned [KB]\n"
)


def swf_job(number, submit=0, wait=-1, run=10, allocated=1, cpu=-1, used=-1, asked=-1, limit=-1, memory=-1, status=1):
    fields = [number, submit, wait, run, allocated, cpu, used, asked, limit, memory, status, *[-1] * 7]
    return " ".join(map(str, fields)) + "\n"


def sacct_log(*changes):
    job = {
        "JobID": "1", "Partition": "main", "Submit": "2025-01-01T00:00:00", "Eligible": "Unknown",
        "Start": "2025-01-01T00:01:00", "End": "2025-01-01T01:01:00", "Elapsed": "01:00:00", "NNodes": "2",
        "NCPUS": "7", "ReqMem": "", "AllocTRES": "", "Timelimit": "UNLIMITED", "TotalCPU": "00:00:00",
    }  # fmt: skip
    return "\n".join(["|".join(job), *("|".join({**job, **change}.values()) for change in changes)]) + "\n"


def workflow(tasks, runs, version="1.5", executed="20200401T035043+0100"):
    execution = {"executedAt": executed, "tasks": runs}
    return {"schemaVersion": version, "workflow": {"specification": {"tasks": tasks}, "execution": execution}}


class ImportTest(CommandTest):
    def columns(self, name):
        table = pq.ParquetFile(self.folder / name).read()
        return {
            field.name: (column.cast(pa.int64()) if pa.types.is_timestamp(field.type) else column).to_pylist()
            for field, column in zip(table.schema, table.columns, strict=True)
        }

    def convert(self, *arguments):
        """Imports a workload, and keeps its account and warnings."""
        self.note(self.rackcast("import", *arguments, "-o", "out"))
        return self.columns("out/tasks.parquet"), self.columns("out/fragments.parquet")

    def note(self, done):
        self.warnings = done.stderr
        lines = re.findall(r"(?m)^(.*?) +([\d,]+)$", done.stdout)
        self.account = {label.removeprefix("skipped: "): int(count.replace(",", "")) for label, count in lines}

    def assert_refused(self, pattern, *arguments):
        self.assertRegex(self.refusal("import", *arguments, "-o", "refused"), pattern)
        self.assertFalse((self.folder / "refused").exists())

    def assert_columns(self, table, **expected):
        self.assertEqual({name: table[name] for name in expected}, expected)


class Formats(ImportTest):
    def test_swf(self):
        log = "; UnixStartTime: 1000\n; MaxNodes: 4\n; MaxProcs: 16\n\n" + "".join(
            [
                swf_job(9, submit=1.0006, wait=3, run=100, allocated=9, asked=1, cpu=25, limit=80, memory=1025, used=9),
                swf_job(4, allocated=2, cpu=50, used=2048, status=0),
                swf_job(5),
                swf_job(5, status=2),
                swf_job(7, run=-1),
                swf_job(8, allocated=0),
                swf_job(10, submit=-1),
            ]
        )
        tasks, fragments = self.convert("swf", self.write("log.swf", log), *SPEED)
        self.assert_columns(
            tasks,
            id=[9, 4, 5],
            submission_time=[1_001_001, 1_000_000, 1_000_000],
            duration=[80_000, 10_000, 10_000],
            node_count=[3, 1, 1],
            cpu_count=[3, 2, 1],
            cpu_capacity=[6000, 4000, 2000],
            mem_capacity=[4, 4, 0],
            time_limit=[80_000, None, None],
            recorded_wait=[3000, None, None],
        )
        self.assert_columns(fragments, id=[9, 4, 5], duration=tasks["duration"], cpu_usage=[1500, 4000, 2000])
        skipped = dict.fromkeys(["part of a job", "no run time", "no processors", "no submit time"], 1)
        self.assertEqual(self.account, {"records read": 7, "tasks made": 3, "cut to their time limit": 1, **skipped})
        self.assertRegex(self.warnings, "1 task;.*upper bound")
        self.assertEqual(self.convert("swf", "log.swf", *SPEED, "--cores-per-node", 8)[0]["node_count"], [2, 1, 1])

        saved = log.replace("\n", "\r\n").encode("utf-8-sig")
        packed = gzip.compress(saved[:100]) + gzip.compress(saved[100:])
        self.assertEqual(self.convert("swf", self.write("log.swf.gz", packed), *SPEED), (tasks, fragments))
        self.assert_refused("cut.gz: .*cut short", "swf", self.write("cut.gz", packed[:-9]), *SPEED)
        self.assert_refused("bad.gz: .*damaged", "swf", self.write("bad.gz", packed[:-8] + bytes(8)), *SPEED)

    def test_swf_refusals(self):
        for line, pattern in [
            (swf_job(2, run="ten"), r'log.swf:2: field 4 \(run time\) is "ten"'),
            (swf_job(2, cpu="nan"), "log.swf:2: field 6"),
            ("2 0 0 5\n", "log.swf:2: field 5 .* is missing"),
            (swf_job(2).strip() + " 7\n", "log.swf:2: field 19"),
            (swf_job(1), "log.swf:2: field 1 .* line 1 has the same"),
            (swf_job(2**31), "log.swf:2: field 1"),
            (swf_job(2, run=1e300), "log.swf:2: duration comes to"),
            (swf_job(2, submit=1e12), "log.swf:2: submission_time comes to"),
            ("; UnixStartTime: Monday\n", "log.swf:2: UnixStartTime"),
        ]:
            with self.subTest(line):
                self.assert_refused(pattern, "swf", self.write("log.swf", swf_job(1) + line), *SPEED)
        self.assert_refused("no task.*1 skipped: no run time", "swf", self.write("log.swf", swf_job(1, run=0)), *SPEED)

    def test_an_unknown_start_of_an_swf_log_is_0(self):
        tasks, _ = self.convert("swf", self.write("log.swf", "; UnixStartTime: -1\n" + swf_job(1, submit=5)), *SPEED)
        self.assertEqual(tasks["submission_time"], [5000])

    def test_an_swf_part_may_have_any_number(self):
        tasks, _ = self.convert("swf", self.write("log.swf", swf_job(1) + swf_job(1.5, status=3)), *SPEED)
        self.assertEqual(tasks["id"], [1])

    def test_an_swf_header_may_group_its_digits(self):
        log = "; MaxNodes: 256\n; MaxProcs: 1,024\n" + swf_job(1, allocated=8)
        self.assertEqual(self.convert("swf", self.write("log.swf", log), *SPEED)[0]["node_count"], [2])

    def test_a_refusal_leaves_an_earlier_import_alone(self):
        before = self.convert("swf", self.write("good.swf", swf_job(1)), *SPEED)
        self.refusal("import", "swf", self.write("bad.swf", swf_job(2) + "x\n"), *SPEED, "-o", "out")
        self.assertEqual((self.columns("out/tasks.parquet"), self.columns("out/fragments.parquet")), before)
        self.assertEqual(len(list((self.folder / "out").glob("[!.]*"))), 2)

    def test_a_folder_with_a_text_workload_is_refused(self):
        for name in ("tasks.csv", "fragments.csv"):
            self.write(f"mine/{name}", "id\n")
        self.write("log.swf", "1 0 0 60 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1\n")
        refusal = self.refusal("import", "swf", "log.swf", "-o", "mine", "--core-speed", 1000)
        self.assertIn("mine: the folder holds a workload in tasks.csv", refusal)
        self.assertFalse((self.folder / "mine/tasks.parquet").exists())

    def test_sacct(self):
        log = sacct_log(
            {"AllocTRES": "cpu=7,mem=1.50G,gres/gpu:a=3,gres/gpu=3", "ReqMem": "9G", "TotalCPU": "03:30:00"},
            {"JobID": "1.0"},
            {
                "JobID": "5",
                "Eligible": "2025-01-01T01:00:30+0100",
                "Timelimit": "59:00",
                "ReqMem": "100c",
                "Partition": "",
            },
            {"JobID": "2_4", "ReqMem": "1Gn", "AllocTRES": "gres/gpu:a=1,gres/gpu:b=1"},
            {"JobID": "3+0", "ReqMem": "2049K", "NNodes": "1K", "NCPUS": "2K"},
            {"JobID": "4", "ReqMem": "2147483698Mn"},
            {"End": "Unknown"},
            {"Start": "None"},
            {"Elapsed": "00:00:00", "NCPUS": "0"},
        )
        tasks, fragments = self.convert("sacct", self.write("jobs.txt", log), *SPEED, "--gpu-usage", 500)
        self.assert_columns(
            tasks,
            id=[1, 2, 3, 4, 5],
            name=["1", "5", "2_4", "3+0", "4"],
            submission_time=[1_735_689_600_000 + late for late in (0, 30_000, 0, 0, 0)],
            duration=[3_600_000, 3_540_000, 3_600_000, 3_600_000, 3_600_000],
            node_count=[2, 2, 2, 1024, 2],
            cpu_count=[4, 4, 4, 2, 4],
            mem_capacity=[768, 400, 1024, 1, 200],
            gpu_count=[2, 0, 1, 0, 0],
            partition=["main", "", "main", "main", "main"],
            recorded_wait=[60_000, 30_000, 60_000, 60_000, 60_000],
        )
        self.assert_columns(fragments, cpu_usage=[3500, 7000, 7000, 4000, 7000], gpu_usage=[750, 0, 500, 0, 0])
        self.assertEqual([self.account[key] for key in ("job step", "not started or not finished")], [1, 2])
        self.assertNotIn("--gpu-usage", self.warnings)
        self.assertEqual(self.convert("sacct", "jobs.txt", *SPEED)[1]["gpu_usage"], [0] * 5)
        self.assertRegex(self.warnings, "2 tasks.*--gpu-usage")

    def test_sacct_dumps_that_overlap_give_each_job_once(self):
        requeued = {"JobID": "2", "Start": "2025-01-01T00:02:00"}
        log = "$ sacct | tee jobs.txt\n" + sacct_log({}, {"JobID": "2"}) + "|||\n" + sacct_log({"JobID": "2"}, requeued)
        tasks, _ = self.convert("sacct", self.write("jobs.txt", log), *SPEED)
        self.assertEqual(tasks["name"], ["1", "2", "2"])
        self.assertEqual(self.account["repeats an earlier row"], 1)
        names = [str(job * job % 211) for job in range(400)]
        log = sacct_log(*({"JobID": name} for name in names))
        tasks, _ = self.convert("sacct", self.write("jobs.txt", log), *SPEED)
        self.assertEqual(tasks["name"], list(dict.fromkeys(names)))

    def test_a_job_is_known_by_its_id_times_and_cluster(self):
        rows = ["a|CANCELLED", "a|CANCELLED by 5", "b|CANCELLED"]
        log = "JobID|Submit|Start|End|NNodes|NCPUS|Cluster|State\n"
        log += "".join(f"1|1700000000|1700000000|1700000060|1|4|{row}\n" for row in rows)
        self.assertEqual(self.convert("sacct", self.write("jobs.txt", log), *SPEED)[0]["name"], ["1", "1"])
        self.assertEqual(self.account["repeats an earlier row"], 1)

    def test_sacct_resources_may_be_absent(self):
        lists = enumerate(["None", "N/A", "cpu=4,mem=8G"])
        log = sacct_log(*({"JobID": str(job), "AllocTRES": text, "ReqMem": "1Gn"} for job, text in lists))
        tasks, _ = self.convert("sacct", self.write("jobs.txt", log), *SPEED)
        self.assertEqual(tasks["mem_capacity"], [1024, 1024, 4096])

    def test_lines_of_any_length_with_any_end_and_encoding(self):
        names = ["n" * length + "é" for length in (*range(9), *range(395, 420), *range(905, 930))]
        log = sacct_log(*({"JobID": name} for name in names))
        for end, encoding in [("\n", "utf-8"), ("\r", "utf-8-sig"), ("\r\n", "utf-8")]:
            saved = self.write("jobs.txt", log.replace("\n", end).encode(encoding))
            self.assertEqual(self.convert("sacct", saved, *SPEED)[0]["name"], names)

    def test_sacct_columns_have_raw_twins(self):
        limits = ("1-00:00:00", "UNLIMITED", "Partition_Limit")
        log = sacct_log(
            *({"JobID": str(job), "Elapsed": "00:30:00", "Timelimit": limit} for job, limit in enumerate(limits))
        )
        usual = self.convert("sacct", self.write("jobs.txt", log), *SPEED)
        self.assert_columns(usual[0], duration=[1_800_000] * 3, time_limit=[86_400_000, None, None])
        log = re.sub("JobID|Elapsed|Timelimit", r"\g<0>Raw", log).replace("NNodes", "AllocNodes")
        log = log.replace("|00:30:00", "|1800").replace("|1-00:00:00", "|1440")
        self.assertEqual(self.convert("sacct", self.write("jobs.txt", log), *SPEED), usual)
        log = log.replace("UNLIMITED", "4294967295").replace("Partition_Limit", "4294967294")
        self.assertEqual(self.convert("sacct", self.write("jobs.txt", log), *SPEED), usual)

    def test_sacct_with_another_separator(self):
        log = self.write("jobs.txt", sacct_log({}).replace("|", ";"))
        self.assert_refused('starts with "JobID;Partition.*between bars', "sacct", log, *SPEED)

    def test_sacct_refusals(self):
        for change, pattern in [
            ({"Partition": "a|b"}, "jobs.txt:3: .*TZ=UTC sacct"),
            ({"NNodes": "0"}, 'jobs.txt:3: NNodes is "0"'),
            ({"ReqMem": "n"}, 'jobs.txt:3: ReqMem is "n"'),
            ({"AllocTRES": "mem=62,50G"}, 'jobs.txt:3: AllocTRES is "mem=62,50G"'),
            ({"Start": "45658.5"}, 'jobs.txt:3: Start is "45658.5"'),
            ({"Submit": "Unknown"}, "jobs.txt:3: Submit"),
            ({"Elapsed": "", "End": "2024-01-01T00:00:00"}, "jobs.txt:3: End .* before Start"),
        ]:
            with self.subTest(change):
                self.assert_refused(pattern, "sacct", self.write("jobs.txt", sacct_log({"JobID": "0"}, change)), *SPEED)

    def test_wfformat(self):
        tasks = [{"id": "a", "children": ["c"]}, {"id": "b"}, {"id": "c", "parents": ["b", "a"]}]
        runs = [
            {"id": "c", "runtimeInSeconds": 0},
            {"id": "a", "runtimeInSeconds": 1.2346, "avgCPU": 150, "memoryInBytes": 2**20 + 1},
            {"id": "b", "runtimeInSeconds": 2, "avgCPU": 150, "coreCount": 0.5},
        ]
        table, fragments = self.convert("wfformat", self.write("run.json", workflow(tasks, runs)), *SPEED)
        self.assert_columns(
            table,
            name=["a", "b", "c"],
            submission_time=[1_585_709_443_000] * 3,
            duration=[1235, 2000, 1],
            cpu_count=[2, 1, 1],
            mem_capacity=[2, 0, 0],
            parents=[[], [], [1, 2]],
            children=[[3], [3], []],
        )
        self.assertEqual(fragments["cpu_usage"], [3000, 2000, 2000])
        table, _ = self.convert("wfformat", self.write("run.json", workflow(tasks, runs, executed="noon")), *SPEED)
        self.assertEqual(table["submission_time"], [0] * 3)
        self.assertIn('executedAt is "noon"', self.warnings)
        for content, pattern in [
            (workflow(tasks, runs, "1.2"), 'schemaVersion is "1.2"'),
            (workflow(tasks, runs[:2]), r'run.json:\d+:\d+: id is "b"; execution.tasks has no entry'),
            (workflow(tasks[1:], runs), 'parents is "a"'),
            (workflow([*tasks, {"id": "a"}], runs), "an earlier task"),
            (workflow([{"id": "a", "parents": ["a"]}], runs), 'cycle.*"a" -> "a"'),
            (workflow([{"id": "a"}], [{"id": "a", "runtimeInSeconds": -1}]), "runtimeInSeconds is -1"),
            ([], "schemaVersion is missing"),
        ]:
            with self.subTest(pattern):
                self.assert_refused(pattern, "wfformat", self.write("run.json", content), *SPEED)

    def test_wta(self):
        big = 2**60
        part = {"id": [big + 1], "ts_submit": [5], "runtime": [0], "resource_amount_requested": [1.5]}
        self.write("t/tasks/schema-1.0/part.1.parquet", {**part, "parents": [[big, big + 2]]})
        self.write("t/tasks/schema-1.0/part.0.parquet", {**part, "id": [big], "runtime": [7], "parents": [[]]})
        tasks, _ = self.convert("wta", "t", *SPEED)
        self.assert_columns(tasks, name=[str(big), str(big + 1)], duration=[7, 1], cpu_count=[2, 2], parents=[[], [1]])
        self.assertIn(f"1 parent that the trace does not have, first {big + 2}", self.warnings)
        self.write("t/tasks/schema-1.0/part.2.parquet", part)
        self.assert_refused(f"part.2.parquet: row 1: id is {big + 1}", "wta", "t", *SPEED)
        self.assert_refused("tasks/schema-1.0", "wta", "t/tasks", *SPEED)

    def test_bitbrains(self):
        self.write("vms/b.csv", VM_HEADER + "100,0,0,0,0,0\n")
        rows = "1000,1,2600.5,10,0,1024\n1300,2,2599,20,0,1025\n1300,1,2599,30,0,1\n1599,1,2599,40,0,1\n"
        self.write("vms/a.csv.gz", gzip.compress((VM_HEADER + rows).replace(",", ";\t").encode()))
        tasks, fragments = self.convert("bitbrains", "vms")
        self.assert_columns(
            tasks,
            name=["a", "b"],
            submission_time=[1_000_000, 100_000],
            duration=[899_000, 300_000],
            cpu_count=[2, 1],
            cpu_capacity=[2600.5, 0],
            mem_capacity=[2, 0],
        )
        self.assert_columns(fragments, duration=[300_000, 299_000, 300_000, 300_000], cpu_usage=[10, 30, 40, 0])
        self.assertEqual((self.account["records read"], self.account["same time as the next row"]), (5, 1))
        self.write("vms/c.csv", VM_HEADER + "100,1,1,1,0,1\n99,1,1,1,0,1\n")
        self.assert_refused('c.csv:3: Timestamp .* "99"', "bitbrains", "vms")

    def test_electricity_maps(self):
        self.write("1.csv", MAPS_HEADER + "1970-01-01 02:00:00,NL,3,30\n1970-01-01 03:00:00,NL,,\n")
        self.write("0.csv", MAPS_HEADER + "1970-01-01 01:00:00,NL,1,10\n1970-01-01 02:00:00,NL,3,30\n")
        for options, values in [((), [10, 30]), (["--direct"], [1, 3])]:
            self.note(self.rackcast("import", "electricitymaps", "1.csv", "0.csv", "-o", "c/nl.parquet", *options))
            self.assert_columns(self.columns("c/nl.parquet"), timestamp=[3_600_000, 7_200_000], carbon_intensity=values)
        self.assertEqual(
            self.account, {"records read": 4, "rows made": 2, "no intensity": 1, "repeats an earlier row": 1}
        )
        for row, pattern in [
            ("1970-01-02 00:00:00,DE,1,1", '2.csv:2: Zone id is "DE".*"NL"'),
            ("1970-01-01 01:00:00,NL,1,11", "2.csv:2: .* 11, but 0.csv:2 has 10"),
            ("1970-01-02 00:00:00,NL,1,-1", '2.csv:2: Carbon .* is "-1"'),
        ]:
            self.write("2.csv", MAPS_HEADER + row)
            self.assert_refused(pattern, "electricitymaps", "0.csv", "2.csv")

    def test_wrong_command_lines(self):
        for arguments, pattern in [
            (["swf", "a", "-o", "out"], "--core-speed"),
            (["swf", "a", "b", "-o", "out", *SPEED], "one input"),
            (["sact", "a", "-o", "out"], "did you mean sacct"),
            (["bitbrains", "a", "-o", "out", *SPEED], "--core-speed does not apply"),
            (["electricitymaps", "a.csv", "-o", "a.csv"], "parquet"),
        ]:
            self.assertIn(pattern, self.rackcast("import", *arguments, status=2).stderr)


def span_ms(tasks):
    """From the first submission to the last finish, if no task waits for a host."""
    finishes = {}

    def finish(row):
        if row not in finishes:
            ready = max([tasks["submission_time"][row], *(finish(parent - 1) for parent in tasks["parents"][row])])
            finishes[row] = ready + tasks["duration"][row]
        return finishes[row]

    return max(map(finish, range(len(tasks["id"])))) - min(tasks["submission_time"])


@needs_shared
@unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
class RealSamples(ImportTest):
    def sample(self, kind, name, records, count, duration, *options):
        speed = () if kind == "bitbrains" else SPEED
        tasks, self.fragments = self.convert(kind, SHARED / "data/imports" / kind / name, *speed, *options)
        totals = (self.account["records read"], self.account["tasks made"], len(tasks["id"]), sum(tasks["duration"]))
        self.assertEqual(totals, (records, count, count, duration))
        self.assertEqual(sum(self.fragments["duration"]), duration)
        return tasks

    def seconds(self, tasks, *factors):
        rows = zip(tasks["duration"], *(tasks[name] for name in factors), strict=True)
        return sum(math.prod(row) for row in rows) / 1000

    def test_swf(self):
        tasks = self.sample("swf", "kth-sp2.swf", 28_489, 28_481, 252_339_555_000, "--processors", "requested")
        nodes, times = tasks["node_count"], tasks["submission_time"]
        self.assertEqual((self.account["no run time"], self.account["cut to their time limit"]), (8, 475))
        self.assertEqual((sum(nodes), sum(count > 1 for count in nodes), max(nodes)), (218_206, 19_113, 100))
        self.assertEqual(self.seconds(tasks, "node_count"), 2_013_209_080)
        self.assertEqual((min(times), max(times)), (843_480_031_000, 872_843_649_000))

    def test_sacct(self):
        tasks = self.sample("sacct", "allocations.txt", 4285, 4024, 1_579_727_000)
        nodes, gpus = tasks["node_count"], tasks["gpu_count"]
        self.assertEqual((self.account["no run time"], self.account["cut to their time limit"]), (261, 1))
        self.assertEqual((sum(nodes), sum(count > 1 for count in nodes)), (4112, 20))
        self.assertEqual(self.seconds(tasks, "node_count", "cpu_count"), 42_363_094)
        self.assertEqual((sum(tasks["mem_capacity"]), sum(map(bool, gpus)), sum(gpus)), (95_917_000, 2, 4))
        tasks = self.sample("sacct", "steps.txt", 5, 1, 12_805_000)
        self.assertEqual((self.account["job step"], self.account["not started or not finished"]), (3, 1))
        self.assert_columns(tasks, cpu_count=[2], mem_capacity=[2200], time_limit=[432_000_000])
        self.assertAlmostEqual(self.fragments["cpu_usage"][0], 2000 * 15.057 / 12_805)

    def test_workflows(self):
        for kind, name, count, duration, edges, span, more in [
            (
                "wfformat",
                "1000genome.json",
                52,
                2_771_295,
                76,
                204_686,
                {"cpu_count": 76, "submission_time": 52 * 1_585_713_043_000},
            ),
            (
                "wfformat",
                "bacass.json",
                11,
                3_961_871,
                14,
                2_150_000,
                {"cpu_count": 11, "mem_capacity": 3371, "submission_time": 11 * 1_680_120_156_000},
            ),
            ("wta", "shell", 10_208, 89_229_863, 6805, 650_458, {}),
            ("wta", "askalon", 460, 5_129_343, 1520, 21_686_099, {}),
        ]:
            with self.subTest(name):
                tasks = self.sample(kind, name, count, count, duration)
                self.assertEqual((sum(map(len, tasks["parents"])), span_ms(tasks)), (edges, span))
                self.assertEqual({column: sum(tasks[column]) for column in more}, more)

    def test_bitbrains(self):
        tasks = self.sample("bitbrains", ".", 2016, 1, 604_859_000)
        self.assert_columns(
            tasks, cpu_count=[1], cpu_capacity=[2599.999626], mem_capacity=[2048], submission_time=[1_376_314_846_000]
        )
        durations = self.fragments["duration"]
        self.assertEqual((len(durations), min(durations), max(durations)), (2016, 299_000, 303_000))
        self.assertAlmostEqual(self.seconds(self.fragments, "cpu_usage"), 4_936_834.856, 3)

    def test_electricity_maps(self):
        sample = SHARED / "data/imports/electricitymaps/GB_2023_q1_hourly.csv"
        for options, total in [(["--direct"], 288_804.73), ((), 416_166.75)]:
            self.rackcast("import", "electricitymaps", sample, "-o", "gb.parquet", *options)
            trace = self.columns("gb.parquet")
            self.assertAlmostEqual(sum(trace["carbon_intensity"]), total, 5)
        self.assertEqual(trace["timestamp"], [1_672_531_200_000 + hour * 3_600_000 for hour in range(2160)])
        published = self.columns(SHARED / "data/carbon/GB_2021-2024.parquet")
        by_time = dict(zip(published["timestamp"], published["carbon_intensity"], strict=True))
        self.assertEqual(trace["carbon_intensity"], [by_time[time] for time in trace["timestamp"]])


if __name__ == "__main__":
    unittest.main()
