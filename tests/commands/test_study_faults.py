"""Kills, full disks, changed inputs and rival processes lose no finished run, and leave no wrong summary."""

import ctypes
import json
import os
import resource
import signal
import unittest

from studies import CAPACITY, COUNT, RESULTS, StudyTest, topology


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
        self.assertIn("rackcast run --resume finishes it", self.refusal("gather", RESULTS))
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
        def obey_permissions():
            drop_capability, override_permissions = 24, 1
            if os.geteuid() == 0 and ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) != 0:
                raise OSError("root cannot give up its right to write anywhere")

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


class ChangedInputs(FaultTest):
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
        self.assertIn("2 run folders are left by an earlier experiment", done.stderr)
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

    def test_a_smaller_study_deletes_only_tables_that_it_no_longer_exports(self):
        self.run_study()
        own = [f"{RESULTS}/{folder}notes.txt" for folder in ("", "journal/", "raw-output/", "raw-output/0/seed=0/")]
        for name in own:
            self.write(name, "mine")
        self.sweep({CAPACITY: [1, 2]}, exportModels=[{"filesToExport": ["service"]}])
        self.assertEqual(
            self.run_study().stderr,
            f"warning: {RESULTS}/raw-output: 4 run folders are left by an earlier experiment, and not in the summary; "
            "the first is 2/seed=0\n",
        )
        files = self.files()
        self.assertEqual([name for name in files if "/1/" in name], ["raw-output/1/seed=0/service.parquet"])
        self.assertEqual(len([name for name in files if "/5/" in name]), 6)
        self.assertEqual([(self.folder / name).read_text() for name in own], ["mine"] * 4)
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
