"""Threads, Ctrl-C, forks and the end of the interpreter."""

import contextlib
import io
import signal
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from support import COUNT, PackageTest, cluster, experiment, rackcast, shortest_first, starts_s

# Its second scenario would take hours.
ENDLESS = """
content = experiment(exportModels=[{"filesToExport": ["service"], "exportInterval": "20 ms"}])
short, endless, other = (workload([(0, 1, seconds, seconds)]) for seconds in (1, 10**9, 2))
sweep = {"workload.pathToFile": [short, endless]}
"""


class Threads(PackageTest):
    def test_several_may_call_at_once(self):
        together = threading.Barrier(3, timeout=60)

        def policy(sim):
            together.wait()
            yield from shortest_first(sim)

        contents = [experiment(policy)] * 3 + [experiment(clusters=[cluster(30)])] * 3
        with ThreadPoolExecutor(6) as pool:
            starts = [starts_s(results) for results in pool.map(rackcast.run, contents)]
        self.assertEqual(starts, [[0, 100, 253, 3, 4, 54]] * 3 + [[0, 1, 2, 3, 4, 5]] * 3)

    def test_the_gil_is_released(self):
        """The library waits for a pipe that only Python can fill."""
        printed, _ = self.output_of("""
            import threading
            os.mkfifo("pipe.json")
            threading.Timer(0.2, Path("pipe.json").write_text, ['{"runs": -1}']).start()
            try:
                rackcast.run("pipe.json")
            except rackcast.Error as error:
                print(error)
        """)
        self.assertIn("runs is -1", printed)

    def test_a_policy_cannot_write_the_folder_of_its_own_run(self):
        def policy(sim):
            yield rackcast.run(experiment(), output="out")

        with self.assertRaisesRegex(OSError, "is writing these results"):
            rackcast.run(experiment(policy), output="out")


class Interruptions(PackageTest):
    def interrupted(self, script):
        """What a script prints after a Ctrl-C that follows its first line."""
        process = self.interpreter(f"import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n{script}")
        if not process.stdout.readline():
            self.fail(process.stderr.read())
        process.send_signal(signal.SIGINT)
        printed, told = process.communicate(timeout=120)
        self.assertEqual(process.returncode, 0, told)
        return printed

    def test_finished_runs_stay_for_resume(self):
        printed = self.interrupted(f"""{ENDLESS}
import threading, time
table = Path("out/study/raw-output/0/seed=0/service.parquet")
def tell():
    while not Path("out/study/raw-output/1").exists():
        time.sleep(0.01)
    print("at work")
threading.Thread(target=tell).start()
try:
    rackcast.run(content, sweep=sweep, output="out", parallelism=1)
except KeyboardInterrupt:
    written = table.stat().st_mtime_ns
    results = rackcast.run(content, sweep={{"workload.pathToFile": [short, other]}}, output="out", resume=True)
    print(len(results.summary), table.stat().st_mtime_ns == written, list(Path("out").rglob("*.tmp")))
""")
        self.assertEqual(printed, "2 True []\n")

    def test_a_policy_that_never_yields_or_never_starts_a_task(self):
        for last_line in ("while True: pass", "while True: yield sim.now_ms + 1"):
            printed = self.interrupted(f"""
def policy(sim):
    yield
    print("at work")
    {last_line}
try:
    rackcast.run(experiment(policy), output="out")
except KeyboardInterrupt:
    print(len(rackcast.run(experiment(), output="out").summary))
""")
            self.assertEqual(printed, "1\n")

    def test_a_step_that_cannot_be_stopped_is_left_behind(self):
        printed = self.interrupted("""
import threading
os.mkfifo("pipe.json")
pipes = []
threading.Thread(target=lambda: (pipes.append(open("pipe.json", "w")), print("at work"))).start()
try:
    rackcast.run("pipe.json")
except KeyboardInterrupt:
    pipes[0].close()
    print("heard")
""")
        self.assertEqual(printed, "heard\n")

    def test_a_warning_that_is_made_an_error_stops_the_call(self):
        with self.assertRaisesRegex(rackcast.InputWarning, "rnus"):
            rackcast.run(experiment(shortest_first, rnus=2), output="out")
        self.assertEqual(len(rackcast.run(experiment(), output="out").summary), 1)

    def test_the_interpreter_may_end_during_calls(self):
        _, told = self.output_of(f"""{ENDLESS}
import threading, time
asked = threading.Event()
def policy(sim):
    global kept
    kept = sim, sim.queue, sim.hosts
    while True:
        asked.set()
        yield sim.now_ms + 1
threading.Thread(target=lambda: rackcast.run(content, sweep=sweep, output="out"), daemon=True).start()
threading.Thread(target=lambda: rackcast.run(experiment(policy)), daemon=True).start()
while not (asked.is_set() and Path("out/study/raw-output/1").exists()):
    time.sleep(0.01)
""")
        expected = ("progress: ", "the tables of all runs will take")
        self.assertEqual([line for line in told.splitlines() if not any(text in line for text in expected)], [])
        self.assertEqual(list(self.folder.rglob("*.tmp")), [])


class Forks(PackageTest):
    def test_a_child_runs_its_own_and_leaves_the_folders_of_its_parent(self):
        printed, _ = self.output_of("""
            results = rackcast.run(experiment())
            if os.fork() == 0:
                print(starts_s(rackcast.run(experiment(shortest_first)))[5])
                sys.exit()
            print(os.wait()[1], starts_s(results)[5])
        """)
        self.assertEqual(printed, "54.0\n0 353.0\n")

    def test_a_child_of_a_policy_is_told_that_it_cannot_go_on(self):
        printed, _ = self.output_of("""
            def policy(sim):
                if os.fork():
                    print(os.wait()[1])
                yield from shortest_first(sim)
            try:
                print(starts_s(rackcast.run(experiment(policy)))[5])
            except rackcast.Error as error:
                print(error)
        """)
        self.assertEqual(printed, "a call cannot go on in a process that was forked during it\n0\n54.0\n")


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Progress(PackageTest):
    def shown_on(self, stream):
        with mock.patch("rackcast._progress.QUIET_S", 0), contextlib.redirect_stderr(stream):
            self.assertEqual(len(rackcast.run(experiment(shortest_first), sweep={COUNT: [10, 11]}).summary), 2)
        return stream and stream.getvalue()

    def test_a_line_in_a_log_and_a_bar_in_a_terminal(self):
        self.assertRegex(self.shown_on(io.StringIO()), r"^progress: +\d+%, \d+ s left\n")
        self.assertRegex(self.shown_on(Terminal()), r"^\r\[#+\.+\] +\d+%, \d+ s left.*\r +\r$")

    def test_no_stream_is_needed(self):
        self.assertIsNone(self.shown_on(None))


if __name__ == "__main__":
    unittest.main()
