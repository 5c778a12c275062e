"""No command loses a file of the user's, no report holds anything private, and shards need no locks."""

import os
import signal
import socket
import subprocess
import unittest

from harness import PROGRAM
from studies import CARBON, COUNT, RESULTS, START_MS, StudyTest, experiment, topology

WORKFLOW = """DEFAULT: {EXPID: b002, HPCARCH: big}
EXPERIMENT: {DATELIST: 20000101, MEMBERS: m0, CHUNKSIZEUNIT: month, NUMCHUNKS: 2}
PLATFORMS: {BIG: {TYPE: slurm, PROCESSORS_PER_NODE: 64}}
JOBS:
  SIM: {RUNNING: chunk, DEPENDENCIES: SIM-1, PROCESSORS: 64, WALLCLOCK: "03:00"}
"""
FORECAST = ("forecast", "flow.yml", "--time=SIM=2h", "--wait=5m")


class OwnFiles(StudyTest):
    def assert_replaces_only_its_own(self, name, *command):
        self.rackcast(*command)
        self.rackcast(*command)
        file = self.folder / name
        edited = file.read_bytes() + b"\n"
        file.write_bytes(edited)
        self.assertRegex(self.refusal(*command), f"{name}: .*must not replace")
        self.assertEqual(file.read_bytes(), edited)
        file.unlink()
        self.rackcast(*command)

    def test_a_forecast(self):
        self.write("flow.yml", WORKFLOW)
        self.assert_replaces_only_its_own("out/0/history.csv", *FORECAST, "-o", "out")
        self.assert_replaces_only_its_own("page.html", *FORECAST, "--report", "page.html")

    def test_a_file_without_a_record(self):
        self.write("flow.yml", WORKFLOW)
        self.write("page.html", "<html></html>\n")
        self.assertRegex(self.refusal(*FORECAST, "--report=page.html"), r"no record.*0\.2\.0.*remove it, or give")

    def test_an_imported_workload(self):
        self.write("log.swf", "; MaxProcs: 4\n1 0 0 600 2 600 -1 2 900 -1 1 1 1 1 1 1 -1 -1\n")
        command = ("import", "swf", "log.swf", "--core-speed=2000", "--cores-per-node=4", "-o", "made")
        for name in ("made/tasks.parquet", "made/fragments.parquet"):
            self.assert_replaces_only_its_own(name, *command)

    def test_a_fitted_topology(self):
        site = topology()
        del site["clusters"][0]["battery"]
        self.write("topology.json", site)
        self.write("experiment.json", experiment())
        rows = [f"{step * 900_000},{300 + step % 5 * 20}" for step in range(1, 20)]
        self.write("meter.csv", "\n".join(["timestamp,power_draw", *rows]))
        fit = ("fit", "experiment.json", "--measured=meter.csv", "--write")
        self.assert_replaces_only_its_own("fitted.json", *fit, "fitted.json")
        self.assertIn("must not replace", self.refusal(*fit, "topology.json"))

    def test_an_edited_summary_is_kept(self):
        self.run_study("--summary-only")
        expected = self.files()
        for note, kept in (b"first\n", "summary.csv"), (b"second\n", "summary-2.csv"):
            self.write(f"{RESULTS}/summary.csv", expected["summary.csv"] + note)
            self.assertIn(f"is kept as {RESULTS}/kept/{kept}", self.run_study("--summary-only", "--resume").stderr)
            self.assertEqual((self.folder / RESULTS / "kept" / kept).read_bytes(), expected["summary.csv"] + note)
            self.assert_files(expected)


class EarlierResults(StudyTest):
    def test_those_of_other_inputs_move_whole(self):
        self.run_study()
        for counts in [2], [5, 6]:
            before = self.files()
            self.sweep({COUNT: counts, CARBON: ["carbon/a.csv"]})
            self.assertIn(f"The earlier results are in {RESULTS}/previous\n", self.run_study("--resume").stdout)
            self.assert_files(self.reference())
            moved = self.files(f"{RESULTS}/previous")
            self.assertEqual(sorted(moved), sorted(before))
            self.assertEqual([name for name in moved if moved[name] != before[name]], ["trackr.json"])
        self.assertFalse((self.folder / RESULTS / "kept").exists())

    def test_a_note_among_them_outlasts_them(self):
        for count in 2, 3, 4:
            self.sweep({COUNT: [count]})
            self.run_study()
            if count == 3:
                self.write(f"{RESULTS}/previous/notes.txt", "mine")
        self.assertEqual(os.listdir(self.folder / RESULTS / "kept/previous"), ["notes.txt"])

    def test_an_edited_table_and_summary_outlast_them(self):
        edited = ["raw-output/0/seed=0/task.parquet", "summary.csv"]
        for count in 2, 3, 4:
            self.sweep({COUNT: [count]})
            self.run_study()
            for name in edited if count == 2 else []:
                later = (self.folder / RESULTS / "summary.parquet").stat().st_mtime + 60
                os.utime(self.write(f"{RESULTS}/{name}", "mine"), (later, later))
        kept = self.folder / RESULTS / "kept/previous"
        found = {str(file.relative_to(kept)): file.read_bytes() for file in kept.rglob("*") if file.is_file()}
        self.assertEqual(found, dict.fromkeys(edited, b"mine"))

    def test_a_finished_study_has_no_drafts(self):
        self.run_study()
        for name in "raw-output/3/seed=0/task.parquet.tmp", "report.html.tmp", "raw-output/3/seed=0/mine.tmp":
            self.write(f"{RESULTS}/{name}", "half")
        self.run_study("--resume", "--no-report")
        self.assertEqual([file.name for file in self.folder.rglob("*.tmp")], ["mine.tmp"])

    def test_a_closed_pipe_loses_no_file(self):
        self.write("flow.yml", WORKFLOW)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = subprocess.run([PROGRAM, *FORECAST, "--report=p.html"], cwd=self.folder, stdout=writer, stderr=writer)
        self.assertEqual(done.returncode, -signal.SIGPIPE)
        self.assertTrue((self.folder / "p.html").read_text().endswith("</html>\n"))

    def test_huge_tables_are_announced(self):
        self.sweep({COUNT: [5000]}, runs=500, exportModels=[{"exportInterval": 1}])
        self.assertRegex(self.rackcast("validate", "experiment.json").stderr, r"about \d+ TB.*--summary-only")
        submit = ("submit", "experiment.json", "--shards=2", "--dry-run")
        self.assertIn(" TB ", self.rackcast(*submit).stderr)
        self.assertNotIn(" TB ", self.rackcast(*submit, "--summary-only").stderr)


class Privacy(StudyTest):
    def test_a_study_names_no_folder_and_no_unused_value(self):
        traces = [self.folder / f"ada lovelace/{region}/grid.csv" for region in ("north", "south")]
        for trace in traces:
            self.write(trace, f"timestamp,carbon_intensity\n{START_MS},100\n{START_MS + 10**9},200\n")
        model = {"modelType": "sqrt", "idlePower": 50, "maxPower": 200, "vendorToken": "sesame"}
        self.sweep({CARBON: list(map(str, traces)), "topology.clusters[0].hosts[0].cpuPowerModel": [model]})
        self.rackcast("run", self.folder / "experiment.json", "--summary-only")
        page = (self.folder / RESULTS / "report.html").read_text()
        self.assertEqual([word for word in (self.folder.name, "lovelace", "sesame") if word in page], [])
        self.assertIn('["grid.csv","grid.csv #2"]', page)
        self.assertIn('\\"idlePower\\":50', page)

    def test_a_forecast_only_counts_its_warnings(self):
        self.write("flow.yml", WORKFLOW + "MAIL: {KEY: \u201csesame\u201d}\n")
        done = self.rackcast("forecast", self.folder / "flow.yml", *FORECAST[2:], "--report=p.html")
        page = (self.folder / "p.html").read_text()
        self.assertEqual([word for word in (self.folder.name, "sesame") if word in page], [])
        self.assertIn('"warning_count":1,', page)
        self.assertRegex(done.stderr, "flow.yml.*sesame")


class Clusters(StudyTest):
    def marker_of(self, holder):
        marker = self.folder / RESULTS / "journal/turn"
        marker.parent.mkdir(parents=True)
        marker.symlink_to(holder)
        return marker

    def test_a_shard_waits_while_another_machine_sets_the_folder_up(self):
        marker = self.marker_of("another-node:1")
        shard = self.start_study("--summary-only", "--shard=0/2")
        self.assertIn("waiting for another process", shard.stderr.readline())
        self.assertFalse(marker.with_name("study.json").exists())
        marker.unlink()
        self.assertEqual(shard.wait(), 0)

    def test_the_turn_of_a_killed_process_is_taken_over(self):
        with subprocess.Popen(["true"]) as ended:
            marker = self.marker_of(f"{socket.gethostname()}:{ended.pid}")
        self.assertNotIn("waiting", self.run_study("--summary-only").stderr)
        self.assertFalse(marker.is_symlink())

    def test_threads_follow_the_cpus_that_slurm_gives_on_the_node(self):
        process, _ = self.hold_study(2)
        with_one_thread = len(os.listdir(f"/proc/{process.pid}/task"))
        process.kill()
        process.wait()
        last_table = self.folder / RESULTS / "raw-output/2/seed=0/job.parquet"
        last_table.unlink()
        plain = {name: value for name, value in os.environ.items() if not name.startswith("SLURM")}
        variables = plain | {"SLURM_CPUS_ON_NODE": "1"}
        process = self.enterContext(
            subprocess.Popen([PROGRAM, "run", "experiment.json"], cwd=self.folder, env=variables)
        )
        self.addCleanup(process.kill)
        self.wait_until(last_table.exists, "scenario 2")
        self.assertEqual(len(os.listdir(f"/proc/{process.pid}/task")), with_one_thread)

    def test_jobs_do_not_inherit_the_allocation_of_the_caller(self):
        self.write("bin/sbatch", '#!/bin/sh\necho "${SLURM_CPUS_PER_TASK-unset}" >>seen\necho 5\n').chmod(0o755)
        variables = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "SLURM_CPUS_PER_TASK": "2"}
        self.rackcast("submit", "experiment.json", "--shards=2", env=os.environ | variables)
        self.assertEqual((self.folder / "seen").read_text(), "unset\nunset\n")


if __name__ == "__main__":
    unittest.main()
