"""Kills, full disks and rival processes leave the folder of `forecast -o` and the reports whole and unmixed."""

import fcntl
import os
import resource
import signal
import subprocess
import unittest

from harness import PROGRAM, CommandTest, obey_permissions

CONFIGURATION = """DEFAULT: {EXPID: x, HPCARCH: local}
EXPERIMENT: {DATELIST: 20000101, MEMBERS: m, CHUNKSIZEUNIT: month, NUMCHUNKS: 2}
JOBS: {SIM: {RUNNING: chunk}}
"""


def forecast(seconds, variants):
    """Every job of it finishes at `seconds`. Each variant has a chunk more than the one before."""
    chunks = ",".join(str(variant + 1) for variant in range(variants))
    return ["forecast", "x.yml", f"--time=SIM={seconds}s", f"--set=EXPERIMENT.NUMCHUNKS={chunks}", "-o", "out"]


def whole(seconds, variants):
    return {variant: [str(seconds)] * (variant + 1) for variant in range(variants)}


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class ClimateFaultTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("x.yml", CONFIGURATION)
        self.rackcast(*forecast(11, 4))

    def start(self, arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.enterContext(subprocess.Popen([PROGRAM, *arguments], cwd=self.folder, **pipes))
        self.addCleanup(process.kill)
        return process

    def finishes(self):
        """Of each variant in the folder."""
        return {
            int(path.parent.name): [line.split(",")[7] for line in path.read_text().splitlines()[1:]]
            for path in self.folder.glob("out/*/history.csv")
        }

    def assert_untouched(self):
        self.assertEqual(self.finishes(), whole(11, 4))
        self.assertEqual(list(self.folder.rglob("*.tmp")), [])


class EarlierFiles(ClimateFaultTest):
    def test_those_of_a_forecast_go_and_a_users_stay(self):
        for name in "2/notes.txt", "7/history.csv":
            self.write(f"out/{name}", "mine")
        self.write("out/9/history.csv.tmp", "")
        (self.folder / "out/8").mkdir()
        self.rackcast(*forecast(22, 1))
        left = sorted(str(path.relative_to(self.folder / "out")) for path in self.folder.glob("out/[0-9]*/*"))
        self.assertEqual(left, ["0/history.csv", "2/notes.txt", "7/history.csv"])
        self.assertEqual(sorted(path.name for path in self.folder.glob("out/[0-9]*")), ["0", "2", "7", "8"])

    def test_a_users_file_is_not_replaced(self):
        mine = self.write("out/1/history.csv", "mine")
        self.assertRegex(self.refusal(*forecast(22, 2)), "out/1/history.csv: .*must not replace it")
        self.assertEqual(mine.read_text(), "mine")

    def test_the_history_that_is_read_is_not_removed(self):
        self.assertIn("would replace it", self.refusal(*forecast(22, 4), "--history=out/3/history.csv"))
        self.assert_untouched()
        self.rackcast(*forecast(22, 1), "--history=out/3/history.csv", "--runs=1")
        self.assertEqual(sorted(self.finishes()), [0, 3])

    def test_a_copy_and_a_changed_file_stay(self):
        text = (self.folder / "out/0/history.csv").read_text()
        for variant in 2, 7:
            self.write(f"out/{variant}/history.csv", text)
        self.assertRegex(self.rackcast(*forecast(22, 1)).stderr, "out/2/history.csv: is not of this forecast.*2 files")
        self.assertEqual(self.finishes(), {0: ["22"], 2: ["11"], 7: ["11"]})

    def test_without_a_record_no_file_is_replaced(self):
        (self.folder / "out/.rackcast-files").unlink()
        self.assertIn("out/0/history.csv: rackcast has no record", self.refusal(*forecast(22, 2)))
        self.assert_untouched()


class Breaks(ClimateFaultTest):
    def test_a_kill_as_the_files_change_leaves_no_mixture(self):
        def inode(variant):
            try:
                return os.stat(self.folder / f"out/{variant}/history.csv").st_ino
            except FileNotFoundError:
                return None

        for watched in 0, 30, 59:
            self.rackcast(*forecast(11, 60))
            before = inode(watched)
            process = self.start(forecast(22, 60))
            while inode(watched) == before and process.poll() is None:
                pass
            process.kill()
            process.wait()
            found = self.finishes()
            self.assertTrue(any(found.items() <= whole(seconds, 60).items() for seconds in (11, 22)), found)
            self.assertEqual(0 in found, len(found) == 60)
        self.rackcast(*forecast(11, 4))
        self.assert_untouched()

    def test_a_kill_before_the_last_variant_is_written_leaves_the_earlier_forecast(self):
        draft = self.folder / "out/2/history.csv.tmp"
        os.mkfifo(draft)
        process = self.start([*forecast(22, 0)[:3], "--set=EXPERIMENT.NUMCHUNKS=1,2,3000", "-o", "out"])
        with draft.open("rb") as pipe:
            pipe.read(1)
            process.kill()
            process.wait()
        self.assertEqual(self.finishes(), whole(11, 4))

    def test_a_full_disk_leaves_the_earlier_forecast(self):
        (self.folder / "out/2/history.csv.tmp").symlink_to("/dev/full")
        self.assertIn("out/2/history.csv: cannot be written: No space left", self.refusal(*forecast(22, 3)))
        self.assert_untouched()

    def test_a_folder_that_cannot_be_written_leaves_the_earlier_forecast(self):
        (self.folder / "out/2").chmod(0o555)
        self.addCleanup((self.folder / "out/2").chmod, 0o755)
        done = self.rackcast(*forecast(22, 3), status=1, preexec_fn=obey_permissions)
        self.assertIn("out/2/history.csv: cannot be written: Permission denied", done.stderr)
        self.assertIn("SYPD", done.stdout)
        self.assert_untouched()

    def test_a_second_writer_waits_for_the_first_and_can_be_stopped(self):
        with (self.folder / "out/.forecast.lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            stopped, patient = self.start(forecast(22, 1)), self.start(forecast(33, 2))
            for process in stopped, patient:
                process.stdout.readline()
            stopped.send_signal(signal.SIGINT)
            self.assertEqual(stopped.wait(), 130)
            self.assert_untouched()
        self.assertEqual(patient.wait(), 0)
        self.assertEqual(self.finishes(), whole(33, 2))

    def test_of_rivals_one_whole_forecast_remains(self):
        rivals = [(22, 40), (33, 25), (44, 32)]
        for process in [self.start(forecast(*rival)) for rival in rivals]:
            process.communicate()
            self.assertEqual(process.returncode, 0)
        self.assertIn(self.finishes(), [whole(*rival) for rival in rivals])


class OtherOutput(ClimateFaultTest):
    METRICS = ("metrics", "out/3/history.csv", "--conf", "x.yml")
    FORECAST = ("forecast", "x.yml", "--time=SIM=1s")

    def test_a_report_that_cannot_be_finished_leaves_the_earlier_one(self):
        self.rackcast(*self.FORECAST, "--report=r.html")
        earlier = self.folder / "r.html"
        page = earlier.read_bytes()
        for command in self.METRICS, self.FORECAST:
            done = self.rackcast(*command, "--report=r.html", status=1, preexec_fn=room_for(1000))
            self.assertIn("r.html: cannot be written", done.stderr)
            self.assert_untouched()
            with open(f"{earlier}.tmp", "w") as draft_of_rival:
                fcntl.flock(draft_of_rival, fcntl.LOCK_EX)
                self.assertIn("another process is writing it", self.refusal(*command, "--report=r.html"))
            self.assertEqual(earlier.read_bytes(), page)

    def test_standard_output_that_is_full_or_closed_is_a_failure(self):
        unread, closed = os.pipe()
        os.close(unread)
        self.addCleanup(os.close, closed)
        full = self.enterContext(open("/dev/full", "w"))
        for command in [(*self.METRICS, "--json"), (*self.FORECAST, "--json"), ("workflow", "x.yml", "--edges")]:
            done = subprocess.run([PROGRAM, *command], cwd=self.folder, stdout=full, stderr=subprocess.PIPE, text=True)
            self.assertEqual(done.returncode, 1)
            self.assertIn("standard output cannot be written", done.stderr)
            done = subprocess.run([PROGRAM, *command], cwd=self.folder, stdout=closed)
            self.assertEqual(done.returncode, -signal.SIGPIPE)


if __name__ == "__main__":
    unittest.main()
