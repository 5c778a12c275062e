"""`rackcast metrics` on histories of every format, against plain arithmetic."""

import gzip
import json
import os
import random
import re
import sqlite3
import statistics
import subprocess
import time
import unittest
from collections import namedtuple
from contextlib import closing

from harness import PROGRAM, ROOT, SANITIZERS, CommandTest, obey_permissions

MONTHLY = ["--chunk-size", "1", "--chunk-unit", "month"]
FIVE = ["SYPD", "ASYPD", "RSYPD", "CHSY", "JPSY"]
EPOCH = 1_700_000_000

# One try at a job. Times are seconds after EPOCH.
Try = namedtuple("Try", "member chunk section submit start finish energy status batch_job run")


def attempt(chunk, section, submit, start, finish, energy=0, status="COMPLETED", batch_job=0, run=1, member="fc0"):
    return Try(member, chunk, section, submit, start, finish, energy, status, batch_job, run)


def name_of(one):
    return f"x000_20000101_{one.member}_{one.chunk}_{one.section}"


TWO_CHUNKS = [
    attempt(1, "SIM", 0, 100, 3700, 7_200_000),
    attempt(2, "SIM", 3700, 3710, 3720, 5, "FAILED"),
    attempt(2, "SIM", 3800, 4100, 8100, 9_000_000),
    attempt(1, "POST", 3700, 3750, 3950),
    attempt(2, "POST", 8100, 8250, 8450),
    attempt(2, "TRANSFER", 8450, 8500, 9100),
]
TWO_CHUNKS_FIGURES = {
    "SYPD": 86400 / 6 / 7600,
    "ASYPD": 86400 / 6 / (8000 + 300),
    "RSYPD": 86400 / 6 / 9000,
    "CHSY": 96 * 7600 / 3600 * 6,
    "JPSY": 16_200_000 * 6,
}


def stamp(seconds, pattern="%Y-%m-%dT%H:%M:%S"):
    return time.strftime(pattern, time.gmtime(EPOCH + seconds))


def as_csv(attempts):
    lines = ["name,status,submit,start,finish,ncpus,energy,wrapper"]
    for one in attempts:
        times = f"{one.submit},{one.start},{one.finish}"
        lines.append(f"{name_of(one)},{one.status},{times},96,{one.energy},{one.batch_job or ''}")
    return "\n".join(lines)


def as_sacct(attempts):
    lines = ["JobID|JobName|State|Submit|Start|End|NCPUS|ConsumedEnergy"]
    for number, one in enumerate(attempts):
        times = "|".join(map(stamp, (one.submit, one.start, one.finish)))
        lines.append(f"{number}|{name_of(one)}|{one.status}|{times}|96|{one.energy / 1000}K")
        lines.append(f"{number}.batch|batch|COMPLETED|{times}|48|1M")
    return "\n".join(lines)


def configuration(sim="PROCESSORS: 96", platform="TYPE: slurm", experiment=""):
    return f"""
DEFAULT: {{EXPID: x000, HPCARCH: hpc}}
EXPERIMENT: {{CHUNKSIZEUNIT: month, {experiment}}}
JOBS: {{SIM: {{RUNNING: chunk, {sim}}}, REPORT: {{RUNNING: member}}}}
PLATFORMS: {{HPC: {{{platform}}}}}
"""


class MetricsTest(CommandTest):
    def metrics(self, *arguments, **options):
        return json.loads(self.rackcast("metrics", *arguments, "--json", **options).stdout)

    def of_csv(self, text, *arguments):
        return self.metrics(self.write("history.csv", text), *MONTHLY, *arguments)

    def assert_figures(self, found, expected):
        for key, value in expected.items():
            if value is None:
                self.assertIsNone(found[key], key)
            else:
                self.assertAlmostEqual(found[key], value, delta=1e-12 * value, msg=key)

    def codes(self, found):
        return sorted(warning.split(":")[0] for warning in found["warnings_job_data"])

    def write_database(self, name, attempts, *statements, runs=((1, "month", 1, ""),)):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        last = {name_of(one): one for one in attempts}
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.executescript("""PRAGMA synchronous = OFF;
                CREATE TABLE experiment_run (run_id INTEGER PRIMARY KEY, chunk_unit, chunk_size, metadata);
                CREATE TABLE job_data (id INTEGER PRIMARY KEY, job_name, member, chunk, section, submit, start, finish,
                    energy, status, job_id, run_id, last, date DEFAULT '2000-01-01 00:00:00', ncpus DEFAULT 96,
                    platform DEFAULT 'hpc', platform_output)""")
            database.executemany("INSERT INTO experiment_run VALUES (?, ?, ?, ?)", runs)
            for one in attempts:
                dated = one._replace(submit=EPOCH + one.submit, start=EPOCH + one.start, finish=EPOCH + one.finish)
                database.execute(
                    "INSERT INTO job_data (job_name, member, chunk, section, submit, start, finish, energy, status,"
                    " job_id, run_id, last) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (name_of(one), *dated, last[name_of(one)] is one),
                )
            for statement in statements:
                database.execute(statement)
        return path


class Formats(MetricsTest):
    def test_csv_sacct_and_database_give_the_same_object(self):
        from_database = self.metrics(self.write_database("h.db", TWO_CHUNKS))
        self.assert_figures(from_database, TWO_CHUNKS_FIGURES)
        self.assertEqual(self.metrics(self.write("h.txt", as_sacct(TWO_CHUNKS)), *MONTHLY), from_database)
        self.assert_figures(self.of_csv(as_csv(TWO_CHUNKS[::-1])), TWO_CHUNKS_FIGURES)

    def test_a_history_may_come_through_a_pipe(self):
        self.assert_figures(self.metrics("/dev/stdin", *MONTHLY, input=as_sacct(TWO_CHUNKS)), TWO_CHUNKS_FIGURES)

    def test_a_history_may_be_packed(self):
        packed = self.write("h.gz", gzip.compress(as_sacct(TWO_CHUNKS).encode()))
        self.assert_figures(self.metrics(packed, *MONTHLY), TWO_CHUNKS_FIGURES)
        self.write("h.gz", gzip.compress(self.write_database("h.db", TWO_CHUNKS).read_bytes()))
        self.assertIn("holds a database", self.refusal("metrics", packed))

    def test_the_header_tells_a_table_from_sacct_output(self):
        for text in ["Pilot | March\n" + as_csv(TWO_CHUNKS), "sep=|\n" + as_csv(TWO_CHUNKS).replace(",", "|")]:
            self.assert_figures(self.of_csv(text), TWO_CHUNKS_FIGURES)
        self.assert_figures(self.of_csv("$ sacct -P -o JobID,JobName\n" + as_sacct(TWO_CHUNKS)), TWO_CHUNKS_FIGURES)
        for separator in ",", "   ":
            self.write("h.txt", as_sacct(TWO_CHUNKS).replace("|", separator))
            self.assertIn("h.txt:1: this is sacct output without bars", self.refusal("metrics", "h.txt"))

    def test_a_title_may_quote_a_sacct_command(self):
        title = "# made by: sacct -P -o JobID,JobName | awk\n"
        self.assert_figures(self.of_csv(title + as_csv(TWO_CHUNKS)), TWO_CHUNKS_FIGURES)

    def test_an_empty_configuration_is_warned_of(self):
        empty = ["--conf", self.write("e.yml", "# nothing\n")]
        self.assert_figures(self.of_csv(as_csv(TWO_CHUNKS), *empty), TWO_CHUNKS_FIGURES)
        self.assertIn("e.yml: holds no configuration", self.rackcast("metrics", "history.csv", *MONTHLY, *empty).stderr)

    def test_a_spreadsheets_csv(self):
        text = "Runs\r\nName;Submit;Start;Finish;Energy\r\nSIM;13.03.2025 10:00;13.03.2025 10:01;13.03.2025 11:01;1,5M"
        found = self.of_csv(text.encode("utf-8-sig"))
        self.assert_figures(found, {"SYPD": 2, "total_sim_queue_time": 60, "Total_energy": 1.5e6, "CHSY": None})

    def test_an_experiment_folder_finds_its_database_and_configuration(self):
        self.write_database("metadata/data/job_data_x000.db", TWO_CHUNKS)
        self.write("x000/conf/all.yml", configuration("PROCESSORS: 48", "CF: 360000, PUE: 1.5", "NUMCHUNKS: 1"))
        found = self.metrics(".", cwd=self.folder / "x000")
        self.assert_figures(found, {"SYPD": 2, "CHSY": 48 * 12, "Total_footprint": 0.002 * 360000 * 1.5})
        self.assertEqual(found["not_considered"], [{"name": "x000_20000101_fc0_2_SIM", "reason": "not_in_workflow"}])
        self.assertEqual(found["platform_info"], {"name": "HPC", "CF": 360000, "PUE": 1.5})

    def test_total_stats_files_with_a_wrapper(self):
        def times(*seconds):
            return " ".join(stamp(one, "%Y%m%d%H%M%S") for one in seconds)

        stats = "x000/tmp/x000_20000101_fc0_{}_SIM_TOTAL_STATS"
        self.write(stats.format(1), f"{times(0, 5)}\n{times(10, 100, 150, 3700)} COMPLETED\n\n")
        self.write(stats.format(2), f"{times(10, 3705, 7305)} COMPLETED")
        self.write(stats.format(3), f"{times(0, 1, 2)} COMPLETED\n{times(10)} start end status")
        self.write("x000/conf/all.yml", configuration())
        self.assert_figures(self.metrics("x000/"), {"SYPD": 2, "total_sim_queue_time": 90 + 3695, "JPSY": None})
        (self.folder / "x000/pkl").mkdir()
        with closing(sqlite3.connect(self.folder / "x000/pkl/job_packages_x000.db")) as database, database:
            database.execute("CREATE TABLE job_package (job_name, package_name)")
            database.executemany("INSERT INTO job_package VALUES (?, 'w')", [(name_of(one),) for one in TWO_CHUNKS])
        self.assertEqual(self.metrics("x000")["total_sim_queue_time"], 90 + 5)
        (self.folder / "copy").symlink_to("x000")
        done = self.rackcast("metrics", "copy", "--json")
        self.assertEqual((json.loads(done.stdout)["total_sim_queue_time"], done.stderr), (90 + 5, ""))
        self.write(stats.format(3), f"{times(0, 1)} COMPLETE")
        self.assertIn('3_SIM_TOTAL_STATS:1: the status "COMPLETE" is neither', self.refusal("metrics", "x000"))
        self.write(stats.format(3), f"{times(0, 1)} 2023-11-14T23:00 COMPLETED")
        warnings = self.rackcast("metrics", "x000").stderr
        self.assertIn('3_SIM_TOTAL_STATS:1: "2023-11-14T23:00" is not of the form YYYYMMDDhhmmss', warnings)
        (self.folder / "x000/job_data_x000.db").symlink_to("moved.db")
        self.assertIn("job_data_x000.db: is passed over", self.rackcast("metrics", "x000").stderr)
        self.write(stats.format(3), "")
        self.assertIn("3_SIM_TOTAL_STATS: is empty", self.rackcast("metrics", "x000").stderr)
        self.write(stats.format(3), "\n20251301000000")
        self.assertIn('3_SIM_TOTAL_STATS:2: "20251301000000"', self.refusal("metrics", "x000"))

    def test_each_run_has_its_own_chunk_length_and_configuration(self):
        stored = json.dumps({"JOBS": {"SIM": {"PROCESSORS": "10"}}})
        attempts = [attempt(1, "SIM", 0, 0, 100), attempt(2, "SIM", 0, 0, 100), attempt(2, "SIM", 9, 9, 309, run=2)]
        path = self.write_database("h.db", attempts, runs=[(1, "year", 1, stored), (2, "year", 3, "")])
        found = self.metrics(path)
        self.assert_figures(found, {"SY": 4, "total_sim_run_time": 400, "Parallelization": 10})
        self.assertIn("several_runs", self.codes(found))
        self.assert_figures(self.metrics(path, "--run", 1), {"SY": 2, "total_sim_run_time": 200})
        self.assertIn("has no run 7; its first is 1 and its last is 2", self.refusal("metrics", path, "--run", 7))

    def test_a_wrappers_whole_energy_is_shared_by_run_time(self):
        attempts = [attempt(1, "SIM", 0, 0, 100, 4000, batch_job=7), attempt(2, "SIM", 0, 100, 400, 4000, batch_job=7)]
        self.assertEqual(self.metrics(self.write_database("own.db", attempts))["Total_energy"], 8000)
        whole = "UPDATE job_data SET platform = 'HPC', platform_output = ' 7 COMPLETED 96 2 a b c 4.00K' WHERE id = 2"
        found = self.metrics(self.write_database("whole.db", attempts, whole))
        self.assertEqual([job["energy"] for job in found["considered"]], [1000, 3000])

    def test_sacct_with_two_experiments_and_a_requeued_heterogeneous_job(self):
        lines = ["JobID|JobName|State|Submit|Start|End|NCPUS", "9|b_1_SIM|COMPLETED|1|1|2|1"]
        for state, times in (("REQUEUED", "0|5|6"), ("COMPLETED", "6|10|20")):
            lines += [f"5+0|a_1_SIM|{state}|{times}|96", f"5+1|a_1_SIM|{state}|{times}|32"]
        path = self.write("log", "\n".join([*lines, "7|a_ASThread_1_2|COMPLETED|1|1|2|1"]))
        self.assertIn('("a", "b"); choose one with --expid', self.refusal("metrics", path, *MONTHLY))
        found = self.metrics(path, *MONTHLY, "--expid", "a")
        self.assert_figures(found, {"Parallelization": 128, "total_sim_run_time": 10})
        self.assertIn("wrapper_hidden", self.codes(found))

    def test_simulated_tasks_of_one_name_all_count(self):
        ms = 1000 * EPOCH
        columns = {
            "task_name": ["SIM", "SIM", "SIM"],
            "state": ["COMPLETED", "COMPLETED", "TERMINATED"],
            "ready_time": [ms, ms, None],
            "start_time": [ms + 1, ms + 3, None],
            "finish_time": [ms + 1003, ms + 1006, None],
            "cores": [8, 8, 8],
            "energy_j": [1.0, 2.0, 0.0],
        }
        self.write("run/job.parquet", columns)
        expected = {"SY": 2 / 12, "total_sim_run_time": 2.005, "total_sim_queue_time": 0.004, "JPSY": 18}
        self.assert_figures(self.metrics("run", *MONTHLY), expected)
        self.write("run/job.parquet", {**columns, "cores": ["a", "b", "c"]})
        self.assertIn("job.parquet: the column cores must hold numbers", self.refusal("metrics", "run", *MONTHLY))


class SimulatedRun(MetricsTest):
    def simulate(self, names):
        """Six tasks that each fill the one host, which draws 200 W at full load and 150 W at half."""
        tasks = {
            "id": [0, 1, 2, 3, 4, 5],
            "name": names,
            "submission_time": [1000 * EPOCH] * 6,
            "cpu_count": [4] * 6,
            "cpu_capacity": [4000] * 6,
            "mem_capacity": [0] * 6,
            "parents": [[], [], [1], [1], [3], [2, 4]],
        }
        fragments = {
            "id": tasks["id"],
            "duration": [1000 * seconds for seconds in (100, 3600, 600, 4000, 200, 300)],
            "cpu_usage": [4000, 4000, 4000, 2000, 4000, 4000],
        }
        host = {
            "cpu": {"coreCount": 4, "coreSpeed": 1000},
            "memory": {"memorySize": 1000},
            "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
        }
        self.write("workload/tasks.parquet", tasks)
        self.write("workload/fragments.parquet", fragments)
        self.write("topology.json", {"clusters": [{"hosts": [host]}]})
        experiment = {
            "name": "climate",
            "topologies": [{"pathToFile": "topology.json"}],
            "workloads": [{"pathToFile": "workload", "type": "ComputeWorkload"}],
            "allocationPolicies": [{"type": "batch", "backfill": "none"}],
        }
        self.rackcast("run", self.write("experiment.json", experiment))
        (job_table,) = self.folder.rglob("job.parquet")
        return self.metrics(job_table.parent, "--chunk-size", 1, "--chunk-unit", "year")

    def assert_all_five(self, found):
        # The SIM jobs run from 100 to 3700 and from 4300 to 8300; the TRANSFER ends at 8800.
        years, run, queue, post = 2, 3600 + 4000, 100 + 600, (600 + 200) / 2
        expected = {
            "SYPD": 86400 * years / run,
            "ASYPD": 86400 * years / (queue + run + post),
            "RSYPD": 86400 * years / (8800 - 100),
            "CHSY": 4 * run / 3600 / years,
            "JPSY": (200 * 3600 + 150 * 4000) / years,
        }
        self.assert_figures(found, expected)

    def test_tasks_named_by_section_give_all_five_metrics(self):
        self.assert_all_five(self.simulate(["other", "SIM", "POST", "SIM", "POST", "TRANSFER"]))

    def test_tasks_named_as_autosubmit_jobs_give_all_five_metrics(self):
        jobs = ["INI", "1_SIM", "1_POST", "2_SIM", "2_POST", "TRANSFER"]
        found = self.simulate([f"x000_20000101_fc0_{job}" for job in jobs])
        self.assert_all_five(found)
        self.assertEqual([job["running"] for job in found["jobs"]], [600, 3600, 200, 4000])


def plain_figures(attempts):
    """The manual's definitions, job against job, for monthly chunks on 96 cores."""
    last = {name_of(one): one for one in sorted(attempts, key=lambda one: one.submit)}
    counted = [one for one in last.values() if one.status == "COMPLETED"]

    def queue(job):
        others = [one for one in attempts if one.batch_job == job.batch_job != 0 and name_of(one) != name_of(job)]
        return max(0, job.start - max([job.submit] + [one.finish for one in others if one.finish <= job.start]))

    sims, posts, transfers = ([one for one in counted if one.section == name] for name in ("SIM", "POST", "TRANSFER"))
    years, run = len(sims) / 12, sum(one.finish - one.start for one in sims)
    post = statistics.mean(queue(one) + one.finish - one.start for one in posts)
    energies = [one.energy for one in sims if one.energy]
    return {
        "SYPD": 86400 * years / run,
        "ASYPD": 86400 * years / (sum(map(queue, sims)) + run + post),
        "RSYPD": 86400 * years / (max(one.finish for one in transfers) - min(one.start for one in sims)),
        "CHSY": 96 * run / 3600 / years,
        "JPSY": sum(energies) / (len(energies) / 12),
    }


class Rules(MetricsTest):
    def test_random_histories_agree_with_the_plain_definitions(self):
        for seed in range(2 if SANITIZERS else 10):
            draw = random.Random(seed)
            attempts = []
            for _ in range(400):
                submit = draw.randrange(100)
                start = submit + draw.randrange(-5, 100)
                one = attempt(draw.randint(1, 30), draw.choice(["SIM", "POST", "TRANSFER"]), submit, start, 0)
                attempts.append(
                    one._replace(
                        member=f"fc{draw.randrange(3)}",
                        finish=start + draw.randint(1, 60),
                        energy=draw.choice([0, draw.randrange(10**6)]),
                        status=draw.choice(["COMPLETED"] * 4 + ["FAILED"]),
                        batch_job=draw.randrange(60),
                    )
                )
            with self.subTest(seed=seed):
                self.assert_figures(self.of_csv(as_csv(attempts)), plain_figures(attempts))

    def test_the_manuals_example(self):
        manual = (ROOT / "docs/reference/metrics.md").read_text()
        history = self.write("h.csv", re.search(r"```csv file=jobs.csv\n(.*?)```", manual, re.DOTALL)[1])
        printed = self.rackcast("metrics", history, *MONTHLY, "--processors", 96).stdout
        stated = re.findall(r"^\| (\w+) \|.*\| ([\d.,]+) \|$", manual, re.MULTILINE)
        self.assertEqual([tuple(line.split()[:2]) for line in printed.splitlines()[:5]], stated)

    def test_every_row_of_the_parallelization_table(self):
        history = self.write("h.csv", as_csv(TWO_CHUNKS))
        for sim, node_size, cores in [
            ("PROCESSORS: 100, TASKS: 24", 48, 5 * 48),
            ("PROCESSORS: 100, TASKS: 24", 0, None),
            ("PROCESSORS: 100", 48, 144),
            ("PROCESSORS: 96, TASKS: 96", 48, 96),
            ("PROCESSORS: 100", 0, 100),
            ("NODES: 3", 48, 144),
            ("NODES: 3", 0, None),
            ("NODES: 1, PROCESSORS: 8", 48, 8),
            ("PROCESSORS: '1:100'", 48, 1 + 144),
            ("PROCESSORS: [100, 20], TASKS: [24, 20]", 48, 240 + 20),
        ]:
            with self.subTest(sim=sim, node_size=node_size):
                conf = self.write("conf/x.yml", configuration(sim, f"PROCESSORS_PER_NODE: {node_size}"))
                found = self.metrics(history, "--conf", conf, status=0 if cores else 1)
                self.assertEqual((found["Parallelization"], found["error"]), (cores, not cores))
                self.assertEqual("MISSING PROCESSORS_PER_NODE" in found["error_message"], not cores)
                self.assert_figures(found, {"CHSY": cores and 24 * cores / TWO_CHUNKS_FIGURES["SYPD"]})
        self.assertEqual(self.metrics(history, "--conf", conf, "--nodes", 2)["Parallelization"], 2 * 96)
        self.assertIn("has 2 components", self.refusal("metrics", history, "--conf", conf, "--processors", "1:2:3"))

    def test_names_give_sections_chunks_and_splits(self):
        names = {
            "x_20000101_fc0_1_2_SIM": ("SIM", 1, 1 / 48),
            "x_20000101_fc0_1_4_SIM": ("SIM", 1, 1 / 48),
            "x_2000010106_M_A_2_post_ocean": ("POST_OCEAN", 2, 1 / 12),
            "x_20000101_3_MERGE": ("MERGE", 3, 1 / 12),
            "x_20000101_000_4_SIM": ("SIM", 4, 1 / 12),
            "x_5_7": ("7", 5, 1 / 12),
        }
        rows = "".join(f"{name},0,0,1\n" for name in [*names, "x_20000101_fc0_2_REPORT", "x_20000101_LOCAL_SETUP"])
        conf = self.write("conf/x.yml", configuration(experiment="MEMBERS: fc0 M_A 000"))
        found = self.of_csv("name,submit,start,finish\n" + rows, "--conf", conf)
        self.assertEqual({job["name"]: (job["section"], job["chunk"], job["yps"]) for job in found["jobs"]}, names)
        self.assertEqual(list(found["sections"]), ["7", "LOCAL_SETUP", "MERGE", "POST_OCEAN", "REPORT", "SIM"])

    def test_splits_may_be_written_as_any_whole_number(self):
        conf = self.write("c.yml", configuration("SPLITS: 4.0"))
        self.assertEqual(self.of_csv("name,submit,start,finish\nx_1_1_SIM,0,0,9", "--conf", conf)["SY"], 1 / 48)

    def test_outliers_count_unless_dropped(self):
        runs = [100, 101, 102, 103, 900]
        text = as_csv([attempt(chunk + 1, "SIM", 0, 0, run) for chunk, run in enumerate(runs)])
        kept, dropped = self.of_csv(text), self.of_csv(text, "--drop-outliers")
        self.assertEqual([job["outlier"] for job in kept["considered"]], [False] * 4 + [True])
        self.assertEqual((kept["total_sim_run_time"], dropped["total_sim_run_time"]), (1306, 406))
        self.assertEqual(dropped["not_considered"], [{"name": "x000_20000101_fc0_5_SIM", "reason": "outlier"}])
        self.assertEqual(len(dropped["jobs"]), 5)

    def test_rounding_makes_no_outlier_of_equal_run_times(self):
        text = as_csv([attempt(n + 1, "SIM", 0, f"{n * 7}.1", f"{n * 7 + 3600}.3") for n in range(100)])
        self.assertNotIn("outliers", self.codes(self.of_csv(text)))

    def test_clean_ends_the_experiment_only_without_a_transfer(self):
        attempts = [attempt(1, "SIM", 0, 0, 100), attempt(1, "CLEAN", 0, 100, 200)]
        found = self.of_csv(as_csv(attempts))
        self.assert_figures(found, {"RSYPD": 36, "ASYPD": None})
        self.assertEqual(self.codes(found), ["end_is_clean", "no_energy", "no_post"])
        found = self.of_csv(as_csv([*attempts, attempt(1, "TRANSFER", 0, 100, 150, status="FAILED")]))
        self.assertIsNone(found["RSYPD"])

    def test_an_empty_history_has_unknown_figures(self):
        found = self.metrics(self.write("h.csv", "name,submit,start,finish\n"))
        self.assertEqual([found[key] for key in FIVE], [None] * 5)
        self.assertEqual((found["SY"], self.codes(found)), (0, ["no_sim"]))

    def test_a_long_history_is_one_json_object_and_a_short_table(self):
        text = as_csv([attempt(chunk, "SIM", 0, 0, 100) for chunk in range(1, 301)])
        names = [job["name"] for job in self.of_csv(text)["considered"]]
        self.assertEqual(names, sorted(f"x000_20000101_fc0_{chunk}_SIM" for chunk in range(1, 301)))
        self.assertIn("and 250 more", self.rackcast("metrics", "history.csv", *MONTHLY).stdout)

    def test_the_table_for_people_has_units_and_reasons(self):
        done = self.rackcast(
            "metrics", self.write("h.csv", as_csv(TWO_CHUNKS)), *MONTHLY, "--post", "PSOT", "--cf", 357_000
        )
        self.assertRegex(done.stdout, r"SYPD +1\.895 +years/day")
        self.assertRegex(done.stdout, r"ASYPD +- .*no PSOT job counts \(did you mean --post POST\?\)")
        self.assertRegex(done.stdout, r"Footprint +- .*PUE is unknown")
        self.assertRegex(done.stdout, r"x000_20000101_fc0_1_POST +50 +200 +36 ")


class BadInput(MetricsTest):
    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_a_database_is_never_written_to_and_a_journal_never_passed_over(self):
        path = self.write_database("50% of #1?/h.db", TWO_CHUNKS, "PRAGMA journal_mode = WAL")
        before = self.files()
        self.assert_figures(self.metrics(path), TWO_CHUNKS_FIGURES)
        self.assertEqual(self.files(), before)
        (self.folder / "link.db").symlink_to(path)
        with closing(sqlite3.connect(path, isolation_level=None)) as writer:
            writer.execute("DELETE FROM job_data")
            self.assertIn("changes pending in h.db-wal", self.refusal("metrics", "link.db"))

    def test_a_database_may_lie_in_a_folder_that_cannot_be_written(self):
        for mode in "DELETE", "WAL":
            path = self.write_database(f"{mode}/h.db", TWO_CHUNKS, f"PRAGMA journal_mode = {mode}")
            path.chmod(0o444)
            path.parent.chmod(0o555)
            self.addCleanup(path.parent.chmod, 0o755)
            self.assert_figures(self.metrics(path, preexec_fn=obey_permissions), TWO_CHUNKS_FIGURES)

    def test_a_journal_is_honoured_unless_it_must_be_played_back(self):
        path = self.write_database(
            "h.db", TWO_CHUNKS, "PRAGMA journal_mode = PERSIST", "UPDATE job_data SET job_id = id"
        )
        self.assertGreater((self.folder / "h.db-journal").stat().st_size, 0)
        self.assert_figures(self.metrics(path), TWO_CHUNKS_FIGURES)
        with closing(sqlite3.connect(path, isolation_level=None)) as writer:
            writer.executescript("BEGIN; DELETE FROM job_data")
            self.assert_figures(self.metrics(path), TWO_CHUNKS_FIGURES)
            # More than its cache holds, so that the change reaches the file. The copy is as after a crash.
            writer.execute("UPDATE experiment_run SET metadata = zeroblob(4000000)")
            subprocess.run("cp h.db c.db; cp h.db-journal c.db-journal", shell=True, cwd=self.folder, check=True)
        before = self.files()
        self.assertRegex(self.refusal("metrics", "c.db"), "c.db: was left in the middle of a change.*c.db-journal")
        self.assertEqual(self.files(), before)

    def test_a_locked_database_is_waited_for_but_not_for_ever(self):
        path = self.write_database("h.db", TWO_CHUNKS)
        with closing(sqlite3.connect(path, isolation_level=None)) as writer:
            writer.execute("BEGIN EXCLUSIVE")
            self.assertIn("h.db: has been locked for 5 s", self.refusal("metrics", path))
            with subprocess.Popen([PROGRAM, "metrics", path, "--json"], stdout=subprocess.PIPE) as reader:
                self.assertRaises(subprocess.TimeoutExpired, reader.wait, 0.3)
                writer.execute("COMMIT")
                self.assert_figures(json.load(reader.stdout), TWO_CHUNKS_FIGURES)

    def test_a_database_that_changes_while_it_is_read_is_refused(self):
        path = self.write_database("x000/job_data_x000.db", TWO_CHUNKS, "PRAGMA journal_mode = WAL")
        os.utime(path, (EPOCH, EPOCH))
        # The configuration is read after the database is opened.
        pipe = self.folder / "x000/conf/all.yml"
        pipe.parent.mkdir()
        os.mkfifo(pipe)
        with subprocess.Popen([PROGRAM, "metrics", path.parent], stderr=subprocess.PIPE, text=True) as reader:
            with pipe.open("w") as conf, closing(sqlite3.connect(path, isolation_level=None)) as writer:
                writer.executescript("DELETE FROM job_data WHERE id = 1; PRAGMA wal_checkpoint")
                conf.write(configuration())
            self.assertIn("was changed while it was read", reader.stderr.read())

    def test_how_a_database_stores_its_values_changes_no_figure(self):
        runs = [(9, "month", 1, '{"JOBS": {"SIM": {"PROCESSORS": 1}}}'), (10, "month", 1, configuration())]
        attempts = [one._replace(run=10) for one in TWO_CHUNKS]
        # The failed attempt has the id 9 and its retry 10.
        self.write_database("h.db", attempts, "UPDATE job_data SET id = id + 7, last = 1", runs=runs)
        as_text = "CAST({0} AS TEXT) || '' AS {0}"
        source = self.enterContext(closing(sqlite3.connect(self.folder / "h.db")))
        for name, pragma, value in [("text", "page_size = 65536", as_text), ("wide", "encoding = 'UTF-16be'", "{0}")]:
            with closing(sqlite3.connect(self.folder / name, isolation_level=None)) as copy:
                copy.executescript(f"PRAGMA {pragma}; PRAGMA synchronous = OFF")
                for table in "job_data", "experiment_run":
                    columns = [row[1] for row in source.execute(f"PRAGMA table_info({table})")]
                    rows = source.execute(f"SELECT {', '.join(map(value.format, columns))} FROM {table}")
                    copy.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
                    copy.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
                copy.execute("ALTER TABLE job_data RENAME energy TO joules")
                copy.execute("ALTER TABLE job_data ADD energy AS (joules)")
            self.assert_figures(self.metrics(name), TWO_CHUNKS_FIGURES)
            self.assert_figures(self.metrics(name, "--run", 10), TWO_CHUNKS_FIGURES)
        self.write("cut.db", (self.folder / "text").read_bytes()[:-512])
        self.assertIn("cut short inside a page", self.refusal("metrics", "cut.db"))

    def test_a_damaged_database_is_refused(self):
        whole = self.write_database("h.db", [attempt(n, "SIM", 0, 0, 9) for n in range(1, 200)]).read_bytes()
        for damaged in (whole[:-100], whole[:-4096], whole[:50], b"X" + whole[1:], whole[:-4096] + bytes(4096)):
            self.assertRegex(self.refusal("metrics", self.write("bad.db", damaged)), "bad.db: is damaged")
        self.assertIn("in the table job_data, after", self.refusal("metrics", "bad.db"))

    def test_a_wrong_cell_or_table_of_a_database_is_named(self):
        for number, (statement, message) in enumerate(
            [
                ("UPDATE job_data SET start = 'soon' WHERE id = 3", 'with id 3, start is "soon"'),
                ("UPDATE job_data SET chunk = 1e300", "chunk is"),
                ("UPDATE job_data SET date = 'May'", 'date is "May"'),
                ("ALTER TABLE job_data DROP COLUMN finish", "lacks the column finish"),
                ("DROP TABLE job_data", "has no table job_data"),
                ("UPDATE experiment_run SET metadata = '{\"JOBS\": '", "the metadata of run 1"),
                ("DELETE FROM experiment_run", "--chunk-size"),
            ]
        ):
            self.assertIn(message, self.refusal("metrics", self.write_database(f"{number}.db", TWO_CHUNKS, statement)))

    def test_a_view_is_not_taken_for_a_missing_table(self):
        statements = ["ALTER TABLE experiment_run RENAME TO runs", "CREATE VIEW experiment_run AS SELECT * FROM runs"]
        path = self.write_database("h.db", TWO_CHUNKS, *statements)
        self.assertIn("experiment_run is a view", self.rackcast("metrics", path, *MONTHLY).stderr)
        statements = ["ALTER TABLE job_data RENAME TO jobs", "CREATE VIEW job_data AS SELECT * FROM jobs"]
        self.assertIn(
            "job_data is a view", self.refusal("metrics", self.write_database("j.db", TWO_CHUNKS, *statements))
        )

    def test_a_wrong_cell_of_a_csv_is_named(self):
        for row, message in [
            ("a,0,soon,9,,", 'h.csv:2: start is "soon"'),
            ("a,0,1700000000000,9,,", "too large for a time in seconds"),
            ("a,0,03/04/2025,9,,", "ambiguous"),
            (",0,1,9,,", "name is empty"),
            ("a,0,1,9,,5 kWh", 'energy is "5 kWh"'),
        ]:
            self.write("h.csv", f"name,submit,start,finish,status,energy\n{row}\n")
            self.assertIn(message, self.refusal("metrics", "h.csv", *MONTHLY))

    def test_a_slip_in_the_configuration_is_refused(self):
        self.write("h.csv", as_csv(TWO_CHUNKS))
        for text, message in [
            (configuration(experiment="CHUNK_SIZE: 3"), "did you mean CHUNKSIZE?"),
            (configuration("PLATFORM: cluster"), 'PLATFORM is "cluster"; PLATFORMS does not describe it'),
        ]:
            self.assertIn(message, self.refusal("metrics", "h.csv", "--conf", self.write("c.yml", text)))
        decimal_comma = self.write("c.yml", configuration(platform="PUE: 1,2"))
        self.assertIn('PUE is "1"; a comma in braces', self.refusal("metrics", "h.csv", "--conf", decimal_comma))

    def test_a_figure_that_rests_on_a_doubtful_value_gets_a_warning(self):
        def warnings(row, *options):
            self.write("h.csv", f"name,submit,start,finish\nx_20000101_{row}")
            return self.rackcast("metrics", "h.csv", *MONTHLY, *options).stderr

        self.assertEqual(warnings("m_1_SIM,0,5,9", "--pue=1"), "")
        self.assertIn('"x_20000101_m_1_SIM" has no submit time', warnings("m_1_SIM,,5,9\nx_2_SIM,9,9,12"))
        self.assertIn('"x_20000101_m_1_POST" ends before it starts', warnings("m_1_POST,0,9,5"))
        self.assertIn("read as split 3 of chunk 1", warnings("1_3_SIM,0,5,9"))
        conf = self.write("c.yml", configuration(experiment="MEMBERS: 1"))
        self.assertEqual(warnings("1_3_SIM,0,5,9", "--conf", conf), "")

    def test_options_that_cannot_apply_are_refused(self):
        self.write("h.csv", as_csv(TWO_CHUNKS))
        self.assertIn("--run 1 needs", self.refusal("metrics", "h.csv", *MONTHLY, "--run", 1))
        self.assertIn("holds no job history", self.refusal("metrics", "."))
        for wrong in (["--chunk-size", 1], [*MONTHLY, "--processors", "4:x"], [*MONTHLY, "--pue", "nan"]):
            self.assertEqual(self.rackcast("metrics", "h.csv", *wrong, status=2).stdout, "")

    def test_any_name_stays_text(self):
        found = self.of_csv('name,section,submit,start,finish\n"\x1b[2J""é\\",SIM,0,0,1\n')
        self.assertEqual(found["considered"][0]["name"], '\x1b[2J"é\\')
        self.assertNotIn("\x1b", self.rackcast("metrics", "history.csv", *MONTHLY, "--sim", "SIM").stdout)


if __name__ == "__main__":
    unittest.main()
