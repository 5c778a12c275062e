"""Where `rackcast metrics` finds time lost, and several experiments side by side."""

import csv
import json
import random
import re
import sqlite3
import unittest
from contextlib import closing

import made_up
from harness import CommandTest

MONTHS = ["--chunk-size=1", "--chunk-unit=month"]
JOBS = {
    "SIM": {"RUNNING": "chunk", "DEPENDENCIES": "SIM-1", "PROCESSORS": 36},
    "POST": {"RUNNING": "chunk", "DEPENDENCIES": "SIM"},
    "TRANSFER": {"RUNNING": "member", "DEPENDENCIES": "POST"},
}
RETRIED = [
    "m_1_SIM,0,100,3700",
    "m_2_SIM,3710,3810,5000,FAILED,72",
    "m_2_SIM,9000,9300,12900",
    "m_2_POST,12910,13000,13200",
    "m_TRANSFER,13210,13210,13800",
]


class LossTest(CommandTest):
    def configure(self, jobs=JOBS, chunks=2, members="m", name="x.yml", expid="x"):
        experiment = {"DATELIST": "20000101", "MEMBERS": members, "NUMCHUNKS": chunks, "CHUNKSIZEUNIT": "month"}
        self.write(name, {"DEFAULT": {"EXPID": expid, "HPCARCH": "hpc"}, "EXPERIMENT": experiment, "JOBS": jobs})
        return f"--conf={name}"

    def log(self, rows, name="log.csv"):
        lines = [f"x_20000101_{row}" + "," * (5 - row.count(",")) for row in rows]
        self.write(name, "\n".join(["name,submit,start,finish,status,ncpus", *lines]))
        return name

    def metrics(self, *arguments, status=0):
        return json.loads(self.rackcast("metrics", *arguments, "--json", status=status).stdout)

    def path(self, *arguments):
        return [step["name"].removeprefix("x_20000101_") for step in self.metrics(*arguments)["critical_path"]]


class LostTime(LossTest):
    def test_a_retry_and_a_pause(self):
        found = self.metrics(self.log(RETRIED), self.configure())
        lost = {"span": 13_700, "sim_run": 7200, "other_run": 790, "queue": 390, "failed": 1290, "idle": 4030}
        self.assertEqual(found["lost_time"], lost)
        self.assertEqual(found["wasted"], {"attempts": 1, "running": 1190, "core_hours": 72 * 1190 / 3600})
        step = {"name": "x_20000101_m_2_SIM", "section": "SIM", "run": 3600, "queue": 300, "failed": 1290, "idle": 4010}
        self.assertEqual(found["critical_path"][1], step)

    def test_people_get_shares_and_the_jobs_that_lost_most(self):
        text = self.rackcast("metrics", self.log(RETRIED), self.configure()).stdout
        self.assertRegex(text, r"Idle +4,030 +29\.4%")
        self.assertRegex(text, r"Lost most.*\nx_20000101_m_2_SIM +300 +1,290 +4,010\n")
        self.assertRegex(text, r"1 attempt .* 1,190 s .* 23\.8 core hours")

    def test_without_a_workflow_the_path_holds_the_sim_jobs_of_one_member(self):
        history = self.log([*RETRIED, "n_1_SIM,0,50,8000", "m_10_SIM,0,13000,13100"])
        cycle = self.configure(JOBS | {"SIM": JOBS["SIM"] | {"DEPENDENCIES": "POST"}}, chunks=10, members="m n")
        for options in [MONTHS, [cycle]]:
            self.assertEqual(self.path(history, *options), ["m_1_SIM", "m_2_SIM", "m_10_SIM"])
        first = self.metrics(history, *MONTHS)["critical_path"][0]
        self.assertEqual((first["run"], first["queue"], first["idle"]), (3600, 50, 0))

    def test_a_copy_of_an_experiment_has_the_same_path(self):
        self.assertEqual(self.path(self.log(RETRIED), self.configure(expid="y"))[-2:], ["m_2_POST", "m_TRANSFER"])

    def test_without_a_sim_job(self):
        found = self.metrics(self.log(["m_1_SIM,0,10,30,FAILED"]), *MONTHS)
        self.assertEqual((found["lost_time"], found["critical_path"], found["slowest"]), (None, [], []))
        self.assertEqual(found["wasted"], {"attempts": 1, "running": 20, "core_hours": None})

    def test_which_attempts_are_wasted(self):
        rows = [
            "m_1_SIM,0,0,100,COMPLETED,36",  # Run again.
            "m_1_SIM,200,200,300",
            "m_1_SIM,200,200,300",  # The same row twice.
            "m_2_SIM,300,300,,FAILED,36",  # Its length is unknown.
            "m_2_SIM,400,400,1400,TIMEOUT,36",
            "m_3_SIM,0,0,5000,FAILED,36",  # Not in the workflow.
        ]
        wasted = self.metrics(self.log(rows), self.configure())["wasted"]
        self.assertEqual(wasted, {"attempts": 2, "running": 1100, "core_hours": 11})

    def test_the_slowest_jobs_and_lists_in_the_order_of_chunks(self):
        runs = {3: 150, 11: 150, 7: 190, 12: 120, 5: 110}
        history = self.log([f"m_{n}_SIM,{200 * n},{200 * n},{200 * n + runs.get(n, 100)}" for n in range(1, 13)])
        slowest = [int(name.split("_")[3]) for name in self.metrics(history, *MONTHS)["slowest"]]
        self.assertEqual(slowest, [7, 11, 3, 12, 5])
        listed = self.rackcast("metrics", history, *MONTHS).stdout.partition("\nSIM job ")[2]
        self.assertEqual(re.findall(r"_(\d+)_SIM", listed), [str(n) for n in range(1, 13)])

    def test_differing_cpus_get_a_warning(self):
        history = self.log(["m_1_SIM,0,0,10,,8", "m_2_SIM,10,10,20,,16"])
        self.assertIn("differing CPUs, from 8 to 16", self.rackcast("metrics", history, *MONTHS).stderr)

    def test_random_histories_against_a_count_of_each_second(self):
        jobs = JOBS | {"SIM": JOBS["SIM"] | {"DEPENDENCIES": "SIM-1 POST-2"}}
        jobs["POST"] = JOBS["POST"] | {"DEPENDENCIES": "SIM POST-1"}
        conf = self.configure(jobs, chunks=6)
        parents = {}
        for parent, child in list(csv.reader(self.rackcast("workflow", "x.yml", "--edges").stdout.splitlines()))[1:]:
            parents.setdefault(child.removeprefix("x_20000101_"), []).extend([parent[11:]] if parent else [])
        for seed in range(25):
            draw, attempts = random.Random(seed), {}
            for name in parents:
                if name in ("m_1_SIM", "m_TRANSFER") or draw.random() < 0.7:
                    first = 90 if name == "m_TRANSFER" else 10 * int(name.split("_")[1])
                    times = sorted(draw.sample(range(first, first + 25), 3 * draw.randint(1, 2)))
                    attempts[name] = [times[at : at + 3] for at in range(0, len(times), 3)]
            rows = [f"{name},{','.join(map(str, times))}" for name, tries in attempts.items() for times in tries]
            found = self.metrics(self.log(rows), conf)["critical_path"]
            steps = [(step["name"][11:], step["run"], step["queue"], step["failed"], step["idle"]) for step in found]
            self.assertEqual(steps, plain_path(parents, attempts), f"seed {seed}")


def plain_path(parents, attempts):
    def counted_parents(name):
        return [found for near in parents[name] for found in ([near] if near in attempts else counted_parents(near))]

    def kind_of(second, name):
        *earlier, (submit, start, _) = attempts[name]
        return [second >= start, second >= submit, any(t[0] <= second < t[2] for t in earlier), True].index(True)

    finish = {name: tries[-1][2] for name, tries in attempts.items()}
    first_start = min(tries[-1][1] for name, tries in attempts.items() if name.endswith("SIM"))
    steps, name = [], "m_TRANSFER"
    while name:
        possible = [parent for parent in counted_parents(name) if first_start < finish[parent] <= finish[name]]
        parent = max(possible, key=lambda job: (finish[job], attempts[job][-1][1], job), default=None)
        kinds = [kind_of(second, name) for second in range(finish.get(parent, first_start), finish[name])]
        steps.insert(0, (name, *map(kinds.count, range(4))))
        name = parent
    return steps


class SideBySide(LossTest):
    def setUp(self):
        super().setUp()
        self.paths = [self.log(RETRIED), self.log(RETRIED[:1], name="=b.csv")]

    def test_each_row_has_the_figures_that_it_has_alone(self):
        confs = [self.configure(), self.configure({"SIM": {"RUNNING": "chunk", "PROCESSORS": 8}}, name="b.yml")]
        alone = [{"label": path} | self.metrics(path, conf) for path, conf in zip(self.paths, confs, strict=True)]
        self.assertEqual(self.metrics(*self.paths, *confs), {"experiments": alone})
        shared = self.metrics(*self.paths, confs[0])["experiments"]
        self.assertEqual([row["Parallelization"] for row in shared], [36, 36])
        self.assertRegex(self.rackcast("metrics", *self.paths, *confs).stdout, r"\n=b.csv +0.08333 +8 +2 ")

    def test_csv(self):
        lines = self.rackcast("metrics", *self.paths, self.configure(), "--csv").stdout.splitlines()
        figures = "SY,Parallelization,SYPD,ASYPD,RSYPD,CHSY,JPSY,Total_core_hours,Total_energy,Total_footprint"
        self.assertEqual(lines[0], f"label,{figures},span,sim_run,other_run,queue,failed,idle")
        first, second = csv.DictReader(lines)
        self.assertEqual((float(first["SY"]), first["JPSY"], first["idle"]), (2 / 12, "", "4030"))
        self.assertEqual(second["label"], "'=b.csv")
        self.assertEqual(self.rackcast("metrics", "log.csv", "--conf=x.yml", "--csv").stdout.splitlines(), lines[:2])

    def test_the_runs_of_a_database(self):
        made_up.database(self.folder / "a.db")
        with closing(sqlite3.connect(self.folder / "a.db")) as database, database:
            database.execute("UPDATE job_data SET run_id = 10, finish = finish - 1800 WHERE chunk = 3")
            database.execute("UPDATE job_data SET run_id = 9, status = 'FAILED' WHERE chunk = 2")
        rows = self.metrics("a.db", "--by-run", *MONTHS)["experiments"]
        alone = [{"label": f"a.db#{run}"} | self.metrics("a.db", f"--run={run}", *MONTHS) for run in [8, 10]]
        self.assertEqual(rows, alone)
        self.assertEqual([(row["SYPD"], row["wasted"]["attempts"]) for row in rows], [(2, 0), (4, 0)])

    def test_a_row_with_an_error_is_printed_like_the_rest(self):
        confs = [self.configure(), self.configure({"SIM": {"RUNNING": "chunk", "NODES": 8}}, name="b.yml")]
        done = self.rackcast("metrics", *self.paths, *confs, "--csv", "--report=page.html", status=1)
        self.assertEqual(len(done.stdout.splitlines()), 3)
        self.assertIn("=b.csv: MISSING PROCESSORS_PER_NODE", done.stderr)
        self.assertIn('"=b.csv"', (self.folder / "page.html").read_text())

    def test_bad_input(self):
        conf = self.configure()
        for status, cause, arguments in [
            (2, "--run", [*self.paths, "--run=1"]),
            (2, "--by-run", ["log.csv", "--by-run", "--run=1"]),
            (2, "--csv", ["log.csv", "--json", "--csv"]),
            (2, "--conf", [*self.paths, conf, conf, conf]),
            (1, "log.csv: --by-run needs", ["log.csv", "--by-run"]),
            (1, "absent.csv", ["log.csv", "absent.csv", "--json"]),
        ]:
            done = self.rackcast("metrics", *arguments, *MONTHS, status=status)
            self.assertEqual(done.stdout, "")
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
