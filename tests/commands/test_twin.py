"""The fit and the statement of `rackcast twin`, on made-up logs whose rules are known."""

import json
import math
import unittest
from collections import defaultdict
from datetime import datetime

from harness import CommandTest
from made_up import slurm_log

ERRORS = ("bias", "error_job", "error_class", "error_user", "error_period")


def site_of(nodes):
    return f"NodeName=n[1-{nodes}] CPUs=32\nPartitionName=main Nodes=ALL Default=YES\n"


def rows_of(log):
    names, *rows = (line.split("|") for line in log.splitlines())
    return [dict(zip(names, row, strict=True)) for row in rows]


def text_of(rows):
    return "\n".join("|".join(cells) for cells in [rows[0], *(row.values() for row in rows)]) + "\n"


def seconds(text):
    return datetime.fromisoformat(text + "Z").timestamp()


def plain_errors(jobs):
    """Each job is a dict with its `submit`, `user`, `class`, and its `recorded` and `predicted` waits."""
    first, last = jobs[0]["submit"], jobs[-1]["submit"]
    total = sum(job["recorded"] for job in jobs)

    def error_by(key):
        sums = defaultdict(float)
        for job in jobs:
            sums[key(job)] += job["predicted"] - job["recorded"]
        return 100 * sum(map(abs, sums.values())) / total

    return {
        "wait_mean_s": sum(job["predicted"] for job in jobs) / len(jobs),
        "wait_p95_s": sorted(job["predicted"] for job in jobs)[math.ceil(0.95 * len(jobs)) - 1],
        "bias": 100 * (sum(job["predicted"] for job in jobs) / total - 1),
        "error_job": error_by(id),
        "error_class": error_by(lambda job: job["class"]),
        "error_user": error_by(lambda job: job["user"]),
        "error_period": error_by(lambda job: min(9, 10 * (job["submit"] - first) // (last - first))),
    }


class TwinTest(CommandTest):
    def command(self, log, *options, nodes=16):
        self.write("jobs.txt", log)
        self.write("slurm.conf", site_of(nodes))
        return ("twin", "jobs.txt", "--conf", "slurm.conf", "--core-speed", 2000, "-o", "site", *options)

    def twin(self, log, *options, nodes=16):
        return json.loads(self.rackcast(*self.command(log, "--json", *options, nodes=nodes)).stdout)

    def written(self, name):
        return json.loads((self.folder / "site" / name).read_text())

    def policy(self):
        return self.written("experiment.json")["allocationPolicies"][0]

    def assert_exact(self, statement):
        self.assertEqual([statement["twin"][error] for error in ERRORS], [0] * 5)
        self.assertEqual((statement["verdict"], statement["spread"]), ("good", [0, 0]))


class Statement(TwinTest):
    def test_a_site_whose_files_tell_all_is_matched_exactly(self):
        log = slurm_log(most_per_user=6)
        self.write("qos.txt", "Name|MaxJobsPU\nnormal|6\n")
        statement = self.twin(log, "--qos", "qos.txt")
        self.assert_exact(statement)
        self.assertLess(statement["fifo"]["bias"], -10)
        self.assertEqual(statement, self.written("twin.json"))
        dates = [rows_of(log)[position]["Submit"] for position in (120, 360, 570)]
        self.assertEqual([statement[key] for key in ("fit_from", "test_from", "test_to")], dates)
        self.assertEqual([statement[key] for key in ("tasks_fit", "tasks_test", "changes")], [240, 210, []])
        self.assertEqual(self.policy()["replayUntil"], dates[0])

    def test_the_errors_are_those_of_the_written_files(self):
        rows = rows_of(slurm_log())
        for row in rows[::3]:
            row["NCPUS"] = "8"
        statement = self.twin(text_of(rows), nodes=13)
        experiment = self.written("experiment.json")
        experiment["allocationPolicies"][0]["replayUntil"] = statement["test_from"]
        self.write("site/test.json", experiment)
        self.rackcast("run", "site/test.json")
        starts = self.table("output/twin/raw-output/0/seed=0/job.parquet")["first_start_time"]
        jobs = [
            {
                "submit": seconds(row["Submit"]),
                "user": row["User"],
                "class": row["NCPUS"],
                "recorded": seconds(row["Start"]) - seconds(row["Submit"]),
                "predicted": start / 1000 - seconds(row["Submit"]),
            }
            for row, start in zip(rows, starts, strict=True)
        ]
        past = {cores: [job["recorded"] for job in jobs[120:360] if job["class"] == cores] for cores in ("8", "32")}
        as_before = [job | {"predicted": sum(past[job["class"]]) / len(past[job["class"]])} for job in jobs]
        for key, predicted in (("twin", jobs), ("past", as_before)):
            for name, value in plain_errors(predicted[360:570]).items():
                self.assertAlmostEqual(statement[key][name], value, delta=1e-3, msg=f"{key} {name}")
        self.assertGreater(statement["twin"]["error_job"], 10)

    def test_the_jobs_that_are_left_out_are_counted(self):
        rows = rows_of(slurm_log())
        for row in rows[-3:]:
            row["End"] = "Unknown"
        text = self.rackcast(*self.command(text_of(rows))).stdout
        self.assertRegex(
            text, rf"The log: {len(rows):,} records read; 3 skipped: .*\nWrote the twin of {len(rows) - 3:,}"
        )

    def test_a_poor_twin_says_so_and_names_what_is_missing(self):
        self.write("associations.txt", "Account|User\n")
        text = self.rackcast(*self.command(slurm_log(), "--associations", "associations.txt", nodes=64)).stdout
        self.assertRegex(text, r"^The twin is poor\..* Do not trust its what-ifs\.\n")
        self.assertIn("made without --qos, --reservations, --events.", text)
        self.assertIn("lacks the columns Priority, Reservation, Eligible, AllocTRES, Constraints.", text)

    def test_threads_change_no_byte(self):
        files = []
        for threads in (1, 3):
            self.twin(slurm_log(most_per_user=4), "-p", threads)
            files.append({file: file.read_bytes() for file in self.folder.glob("site/[!.]*.*")})
        self.assertEqual(len(files[0]), 4)
        self.assertEqual(*files)


class Fit(TwinTest):
    def test_recorded_priorities_are_taken_if_they_explain_the_waits(self):
        log = slurm_log(priorities=True)
        statement = self.twin(log)
        self.assertEqual(
            (statement["changes"], self.policy()["priority"]), (["recorded_priority"], {"weightRecorded": 1})
        )
        self.assert_exact(statement)
        self.assertIn("answers no question about priority weights", self.rackcast(*self.command(log)).stdout)

    def test_priorities_that_explain_nothing_are_left(self):
        rows = [row | {"Priority": str(number % 7)} for number, row in enumerate(rows_of(slurm_log()))]
        self.assertEqual(self.twin(text_of(rows))["changes"], [])

    def test_a_hidden_limit_is_inferred(self):
        statement = self.twin(slurm_log(nodes=64, most_per_user=4), nodes=64)
        self.assertEqual(statement["changes"], ["inferred_limits"])
        expected = [{"account": f"a{user % 2}", "user": f"u{user}", "total": {"jobs": 4}} for user in range(1, 7)]
        self.assertCountEqual(self.policy()["associations"], expected)
        self.assert_exact(statement)

    def test_no_limit_is_inferred_where_the_site_gives_its_own(self):
        self.write("associations.txt", "Account|User\na0|\n")
        statement = self.twin(slurm_log(nodes=64, most_per_user=4), "--associations", "associations.txt", nodes=64)
        self.assertEqual(statement["changes"], [])

    def test_the_waits_of_the_test_jobs_play_no_part(self):
        log = slurm_log(most_per_user=4, priorities=True)
        first, policy = self.twin(log), self.policy()
        rows = rows_of(log)
        for row in rows[360:]:
            row.update({name: row[name].replace("2025", "2029") for name in ("Start", "End")})
        second = self.twin(text_of(rows))
        self.assertNotEqual(first["changes"], [])
        self.assertEqual((self.policy(), second["twin"]["wait_mean_s"]), (policy, first["twin"]["wait_mean_s"]))
        self.assertEqual(second["verdict"], "poor")


class Files(TwinTest):
    def test_no_test_leaves_no_statement_and_no_warm_start(self):
        self.twin(slurm_log())
        self.assertEqual(
            set(self.twin(slurm_log(20), "--no-test")), {"hosts", "cores", "gpus", "partitions", "not_modelled"}
        )
        self.assertCountEqual(
            [file.name for file in self.folder.glob("site/[!.]*")], ["workload", "topology.json", "experiment.json"]
        )
        self.assertNotIn("replayUntil", self.policy())

    def test_an_edited_file_is_not_replaced(self):
        self.twin(slurm_log(20), "--no-test")
        self.write("site/topology.json", "mine")
        self.assertIn("topology.json: this file was changed", self.refusal(*self.command(slurm_log())))
        self.assertEqual((self.folder / "site/topology.json").read_text(), "mine")

    def test_a_few_impossible_jobs_and_an_unknown_partition_get_warnings(self):
        rows = rows_of(slurm_log())
        rows[400].update(NCPUS="33")
        rows[401].update(Partition="old")
        done = self.rackcast(*self.command(text_of(rows), "--json"))
        self.assertRegex(done.stderr, '1 of 600 jobs could never run.* job "401", with 1 node, each with 33 cores')
        self.assertIn('slurm.conf lacks the partition "old"', done.stderr)
        self.assertEqual([json.loads(done.stdout)[key] for key in ("tasks_impossible", "tasks_test")], [1, 209])

    def test_a_refusal_writes_nothing(self):
        too_wide = text_of([row | {"NCPUS": "64"} if row["User"] == "u1" else row for row in rows_of(slurm_log())])
        for pattern, log, *options in [
            ("jobs.txt: .* has 40 jobs .* needs 50.*--no-test", slurm_log(100)),
            ("no job has waited.*--no-test", slurm_log(nodes=600)),
            (
                r"out of order: --test-from \(by default .* before --fit-from \(2026",
                slurm_log(),
                "--fit-from=2026-01-01",
            ),
            ("More than a tenth are impossible", too_wide),
        ]:
            with self.subTest(pattern):
                self.assertRegex(self.refusal(*self.command(log, *options)), pattern)
                self.assertFalse((self.folder / "site").exists())

    def test_options_that_do_not_go_together(self):
        conf = ("twin", "--conf", self.write("slurm.conf", site_of(1)))
        for cause, *options in [
            ("need a LOG", "-o", "site"),
            ("--output DIR", "jobs.txt", "--core-speed", 2000),
            ("--core-speed", "jobs.txt", "-o", "site"),
            ("do not apply", "jobs.txt", "-o", "site", "--no-test", "--test-to", "2025-01-01"),
            ("a date such as", "jobs.txt", "--test-to", "03/04/2025"),
        ]:
            self.assertIn(cause, self.rackcast(*conf, *options, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
