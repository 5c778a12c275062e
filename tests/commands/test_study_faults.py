"""Kills, full disks, changed inputs and rival processes lose no finished run, and leave no wrong summary."""

import json
import os
import resource
import signal
import subprocess
import unittest

from harness import PROGRAM, obey_permissions
from studies import CAPACITY, COUNT, HOUR_MS, RESULTS, START_MS, StudyTest, experiment, topology


class FaultTest(StudyTest):
    def assert_resumes(self, simulated, skipped, *options):
        done = self.run_study("--resume", *options)
        self.assertRegex(done.stdout, f"\n{simulated} runs? simulated, {skipped} finished earlier")
        self.assert_files(self.reference(*options))

    def journal(self):
        (journal,) = self.folder.glob(f"{RESULTS}/journal/*.runs")
        return journal

    def kill_in(self, scenario):
        process, pipe = self.hold_study(scenario)
        process.kill()
        process.wait()
        pipe.unlink()


class Breaks(FaultTest):
    def test_a_kill_loses_only_the_unfinished_runs(self):
        self.kill_in(4)
        self.assert_no_summary()
        self.assertIn("rackcast run EXPERIMENT --resume finishes it", self.refusal("gather", RESULTS))
        self.assert_resumes(2, 4)

    def test_ctrl_c(self):
        process, pipe = self.hold_study(2)
        process.send_signal(signal.SIGINT)
        pipe.read_bytes()
        self.assertIn("stopped; what was finished is kept", process.communicate()[1])
        self.assertEqual(process.returncode, 130)
        self.assert_no_summary()
        self.assertEqual(list(self.folder.rglob("*.tmp")), [])
        self.assert_resumes(4, 2)

    def test_a_full_disk_leaves_earlier_results_as_they_were(self):
        self.run_study()
        before = self.files()
        for name in ("raw-output/2/seed=0/host.parquet", "raw-output/3/seed=0/job.parquet", "summary.csv"):
            (self.folder / RESULTS / f"{name}.tmp").symlink_to("/dev/full")
            self.assertIn(f"{name}: cannot be written: No space left", self.refusal("run", "experiment.json"))
            self.assert_files(before)
        self.assert_resumes(0, 6)

    def test_a_disk_that_fills_in_the_middle_of_a_journal_line(self):
        self.reference("--summary-only")
        (complete,) = self.folder.glob("reference-0/study/journal/*.runs")
        room = complete.stat().st_size * 5 // 12

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        done = self.run_study("--summary-only", status=1, preexec_fn=limit)
        self.assertIn(".runs: cannot be written", done.stderr)
        self.assert_no_summary()
        _, *whole, torn = self.journal().read_text().split("\n")
        self.assertTrue(whole and torn)
        self.assert_resumes(6 - len(whole), len(whole), "--summary-only")
        self.assert_resumes(0, 6, "--summary-only")

    def test_a_folder_that_cannot_be_written(self):
        self.write("taken", "a file")
        self.assertIn("taken/study: cannot be written", self.refusal("run", "experiment.json", "-o", "taken"))
        closed = self.folder / RESULTS / "raw-output/4"
        closed.mkdir(parents=True)
        closed.chmod(0o555)
        done = self.run_study("-p", 1, status=1, preexec_fn=obey_permissions)
        self.assertIn("raw-output/4/seed=0: cannot be written: Permission denied", done.stderr)
        self.assert_no_summary()
        closed.chmod(0o755)
        self.assert_resumes(2, 4)

    def test_damaged_tables_and_records_are_made_again(self):
        self.run_study()
        (self.folder / RESULTS / "raw-output/0/seed=0/host.parquet").unlink()
        os.truncate(self.folder / RESULTS / "raw-output/1/seed=0/job.parquet", 100)
        self.assert_resumes(2, 4)
        self.journal().write_text(self.journal().read_text().replace('"figures":[3,24,', '"figures":[3,25,', 1))
        self.assert_resumes(1, 5)
        self.journal().write_text(self.journal().read_text().replace('"format":1', '"format":2'))
        self.assert_resumes(6, 0)
        self.assert_resumes(0, 6)
        for outline in ("", "[]", '{"format": 1, "runs": -1}'):
            self.write(f"{RESULTS}/journal/study.json", outline)
            self.assertIn("damaged or of another version", self.refusal("gather", RESULTS))
        self.assert_resumes(0, 6)


class Crashes(FaultTest):
    """A machine that crashes can leave a file that has its name short, empty or full of zeros."""

    def each_damage(self, name):
        file = self.folder / RESULTS / name
        whole = file.read_bytes()
        for damaged in (b"", whole[: whole.rfind(b"\n", 0, -4) + 1], bytes(len(whole))):
            file.write_bytes(damaged)
            yield

    def test_a_table(self):
        self.sweep({COUNT: [2, 3]})
        self.run_study()
        name = "raw-output/1/seed=0/host.parquet"
        for _ in self.each_damage(name):
            self.assertIn(f"{name}: is not as its run left it", self.refusal("gather", RESULTS))
            self.assertIn(f"{name}: is not as its run left it", self.rackcast("report", RESULTS).stderr)
            self.assert_resumes(1, 1)

    def test_a_file_that_was_laid_out_anew_is_whole(self):
        self.sweep({COUNT: [2, 3]})
        self.run_study("--summary-only")
        tracker, summary = (self.folder / RESULTS / name for name in ("trackr.json", "summary.csv"))
        entries = json.loads(tracker.read_text())
        entries[0]["name"] = 'a "]'
        summary.write_text(summary.read_text().rstrip())
        for text in json.dumps(entries, indent=2), json.dumps(entries) + " \n\n":
            tracker.write_text(text)
            for command in "gather", "report":
                self.assertNotIn("damaged", self.rackcast(command, RESULTS).stderr)
        tracker.write_text("[[1]")
        self.assertIn("trackr.json: is missing or damaged", self.refusal("gather", RESULTS))

    def test_a_file_about_the_whole_study(self):
        self.sweep({COUNT: [2, 3]})
        self.run_study("--summary-only")
        expected = self.files()
        statuses = {"summary.csv": 0, "trackr.json": 0, "summary.parquet": 1, "journal/warnings.json": 1}
        for name, status_of_report in statuses.items():
            for _ in self.each_damage(name):
                self.assertRegex(self.refusal("gather", RESULTS), f"{name}:.*--resume")
                self.assertRegex(self.rackcast("report", RESULTS, status=status_of_report).stderr, f"{name}:.*--resume")
            self.assertIn("0 runs simulated", self.run_study("--summary-only", "--resume").stdout)
            self.assert_files(expected)
        for _ in self.each_damage("report.html"):
            self.rackcast("gather", RESULTS)
            self.assert_files(expected)
        for name, message in {self.journal(): "journal: lacks 2 runs", "journal/study.json": "are missing"}.items():
            (self.folder / RESULTS / name).write_bytes(b"")
            self.assertIn(message, self.rackcast("report", RESULTS).stderr)

    def test_a_file_that_shards_leave_for_gather(self):
        self.sweep({COUNT: [2, 3]})
        shard = ("--summary-only", "--shard", "0/1", "--resume")
        self.run_study(*shard)
        for name in ("journal/scenarios.json", "journal/runs.parquet"):
            for _ in self.each_damage(name):
                self.assertIn(f"{name}: is missing or damaged", self.refusal("gather", RESULTS))
                self.assert_no_summary()
                self.assertIn("0 runs simulated", self.run_study(*shard).stdout)
        self.rackcast("gather", RESULTS)
        self.assert_files(self.reference("--summary-only"))


class FilesOfTheUser(FaultTest):
    def test_an_unnamed_experiment_takes_no_folder_that_is_there(self):
        unnamed = experiment()
        del unnamed["name"]
        self.write("experiment.json", unnamed)
        earlier = [self.write(f"earlier/{half}", "results") for half in range(2)]
        (self.folder / "output").mkdir()
        for number in range(0x10000):
            os.link(earlier[number % 2], f"{self.folder}/output/unnamed-simulation-{number:04x}")
        self.assertRegex(self.run_study().stdout, "are in output/unnamed-simulation-[0-9a-f]{5}\n")

    def test_a_pipe_or_folder_is_not_replaced_by_a_file(self):
        self.run_study("--summary-only")
        page = self.folder / RESULTS / "report.html"
        page.unlink()
        os.mkfifo(page)
        self.assertIn("report.html: cannot be written: it is not a regular file", self.refusal("report", RESULTS))
        self.assertTrue(page.is_fifo())
        page.unlink()
        page.mkdir()
        self.assertIn("report.html: cannot be written: it is a folder", self.refusal("report", RESULTS))

    def test_init_spares_a_file_with_the_name_of_a_draft(self):
        mine = self.write("example/topology.json.tmp", "mine")
        self.assertIn("topology.json.tmp already exists", self.refusal("init", "example"))
        self.assertEqual(mine.read_text(), "mine")

    def test_size_writes_no_file_and_fails_if_its_answer_is_lost(self):
        before = sorted(self.folder.rglob("*"))
        size = ["size", "experiment.json", "--vary", COUNT, "--min=2", "--max=3", "--until=hosts>=3", "--json"]
        self.assertEqual(json.loads(self.rackcast(*size).stdout)["value"], 3)
        self.assertEqual(sorted(self.folder.rglob("*")), before)
        with open("/dev/full", "w") as full:
            done = subprocess.run([PROGRAM, *size], cwd=self.folder, stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("standard output cannot be written", done.stderr)


class ChangedInputs(FaultTest):
    def edit_unseen(self, name, old, new):
        """Leaves the file's size and time as they were."""
        file = self.folder / name
        before, text = file.stat(), file.read_text()
        self.assertTrue(old in text and len(old) == len(new))
        file.write_text(text.replace(old, new, 1))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def test_every_kind_of_input_counts_by_its_content(self):
        site = topology()["clusters"][0]
        self.write("hardware/host.json", site["hosts"][0])
        site["hosts"] = [{"importFrom": "host.json"}]
        site["powerSource"]["priceTracePath"] = "price.csv"
        self.write("hardware/topology.json", {"clusters": [site]})
        self.write("price.csv", f"timestamp,price_per_kwh\n{START_MS},0.25\n")
        self.write("outages.csv", f"failure_interval,failure_duration,failure_intensity\n{2 * HOUR_MS},60000,1\n")
        self.write("policy.json", {"type": "prefab", "policyName": "Mem", "name": "first"})
        keys = {
            "topologies": [{"pathToFile": "hardware/topology.json"}],
            "allocationPolicies": [{"importFrom": "policy.json"}],
            "failureModels": [{"type": "trace-based", "pathToFile": "outages.csv"}],
        }
        self.write("experiment.json", experiment(**keys))
        self.run_study()
        for edit in (
            ("experiment.json", "7200", "7300"),
            ("hardware/topology.json", "500", "600"),
            ("hardware/host.json", "300", "400"),
            ("policy.json", '"Mem",\n "name": "first"', '"MemInv",\n "name": "fi"'),
            ("jobs/tasks.csv", "1024", "2048"),
            ("jobs/fragments.csv", "0000,", "0001,"),
            ("price.csv", "0.25", "0.35"),
            ("outages.csv", "60000,", "90000,"),
        ):
            with self.subTest(edit[0]):
                self.edit_unseen(*edit)
                self.assert_resumes(1, 0)
        self.assert_resumes(0, 1)

    def test_gather_forgets_a_warning_that_was_mended(self):
        self.sweep({COUNT: [2]}, rnus=2)
        self.assertIn("rnus", self.run_study("--shard", "0/1").stderr)
        self.sweep({COUNT: [2]})
        self.assertIn("0 runs simulated", self.run_study("--shard", "0/1", "--resume").stdout)
        self.assertEqual(self.rackcast("gather", RESULTS).stderr, "")

    def test_only_the_runs_that_read_a_changed_file_are_made_again(self):
        self.run_study()
        trace = self.folder / "carbon/b.csv"
        trace.write_text(trace.read_text())
        self.assert_resumes(0, 6)
        before = trace.stat()
        self.write_carbon("b", peak_hour=20)
        os.utime(trace, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(trace.stat().st_size, before.st_size)
        self.assert_resumes(3, 3)
        self.write_jobs(seed=2)
        self.assert_resumes(6, 0)
        changed = topology()
        changed["clusters"][0]["hosts"][0]["cpuPowerModel"]["idlePower"] = 81
        self.write("topology.json", changed)
        self.assert_resumes(6, 0)

    def test_failure_traces_and_part_files_count_too(self):
        def write_outage(part, hours):
            row = {"failure_interval": [hours * 3_600_000], "failure_duration": [60_000], "failure_intensity": [1.0]}
            self.write(f"outages.parquet/part-{part}.parquet", row)

        self.sweep({COUNT: [2]}, failureModels=[None, {"type": "trace-based", "pathToFile": "outages.parquet"}])
        write_outage(0, hours=5)
        self.run_study()
        for hours in (6, 7):
            write_outage(1, hours)
            self.assert_resumes(1, 1)
        (self.folder / "outages.parquet/part-1.parquet").unlink()
        self.assert_resumes(1, 1)

    def test_a_study_can_grow(self):
        self.sweep({COUNT: [2, 3]})
        self.run_study()
        self.sweep({COUNT: [2, 3, 4]}, runs=2)
        self.assert_resumes(4, 2)

    def test_a_run_with_a_new_number_keeps_its_figures_but_not_its_tables(self):
        self.sweep({COUNT: [2, 3]})
        self.run_study()
        self.sweep({COUNT: [3, 2]})
        done = self.run_study("--resume", "--summary-only")
        self.assertIn("0 runs simulated", done.stdout)
        self.assertFalse((self.folder / RESULTS / "raw-output").exists())
        self.assertEqual(self.table(f"{RESULTS}/summary.parquet")["hosts"], [3, 2])
        self.assert_resumes(2, 0)

    def test_a_summary_only_run_vouches_for_no_tables_and_forgets_none(self):
        self.run_study("--summary-only")
        self.assert_resumes(6, 0)
        self.assertEqual(self.run_study("--summary-only").stderr, "")
        self.assert_resumes(0, 6)

    def test_inputs_that_change_and_change_back(self):
        self.run_study()
        self.write(f"{RESULTS}/report.html", "of the old inputs")
        self.write_carbon("a", peak_hour=9)
        self.kill_in(2)
        self.assert_no_summary()
        self.write_carbon("a", peak_hour=3)
        self.assert_resumes(3, 3)

    def test_a_smaller_study_moves_the_earlier_tables_and_no_other_file(self):
        self.run_study()
        own = [f"{RESULTS}/{folder}notes.txt" for folder in ("", "journal/", "raw-output/", "raw-output/0/seed=0/")]
        own.append(f"{RESULTS}/journal/my.runs")
        for name in own:
            self.write(name, "mine")
        self.sweep({CAPACITY: [1, 2]}, exportModels=[{"filesToExport": ["service"]}])
        self.assertEqual(self.run_study().stderr, "")
        files = self.files()
        self.assertEqual([name for name in files if "/1/" in name], ["raw-output/1/seed=0/service.parquet"])
        self.assertEqual([name for name in files if "/5/" in name], [])
        self.assertEqual(len([name for name in self.files(f"{RESULTS}/previous") if "/5/" in name]), 6)
        self.assertEqual([(self.folder / name).read_text() for name in own], ["mine"] * 5)
        self.assertEqual(self.table(f"{RESULTS}/summary.parquet")["scenario"], [0, 1])
        self.assertEqual(len(json.loads(files["trackr.json"])), 2)


class Rivals(FaultTest):
    def assert_refused(self, *arguments):
        self.assertRegex(self.refusal(*arguments), f"{RESULTS}: .* is writing these results")

    def test_a_whole_run_admits_no_other(self):
        process, pipe = self.hold_study(2)
        self.assert_refused("run", "experiment.json")
        self.assert_refused("run", "experiment.json", "--shard", "1/2")
        self.assert_refused("gather", RESULTS)
        process.kill()
        process.wait()
        pipe.unlink()
        self.assert_resumes(4, 2)

    def test_a_shard_admits_only_other_shards_of_its_study(self):
        process, pipe = self.hold_study(0, "--shard", "0/3")
        self.run_study("--shard", "1/3")
        for options in ([], ["--shard", "0/3"], ["--shard", "1/2"], ["--shard", "2/3", "--summary-only"]):
            self.assert_refused("run", "experiment.json", *options)
        self.assert_refused("gather", RESULTS)
        self.write_carbon("b", peak_hour=1)
        self.assert_refused("run", "experiment.json", "--shard", "2/3")
        self.write_carbon("b", peak_hour=14)
        process.kill()
        process.wait()
        pipe.unlink()
        self.assert_resumes(4, 2)


if __name__ == "__main__":
    unittest.main()
