"""Each command that writes meets a fault, and a rival, at every step by which it changes a file.

file_faults.cpp makes the faults. All that the commands write is under output/.
"""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import unittest
from unittest import mock

from harness import PROGRAM, SANITIZERS, skip_file
from studies import CARBON, COUNT, HOUR_MS, RESULTS, StudyTest, experiment

FAULTS = PROGRAM.parent / "tests/libfile_faults.so"
PATIENCE_S = 30
CAUSES = {"full": "No space left on device", "fail": "Permission denied"}


class EveryStep(StudyTest):
    def state(self):
        found = [file for file in (self.folder / "output").rglob("*") if file.is_file()]
        return {str(file.relative_to(self.folder)): file.read_bytes() for file in found}

    def restore(self, state):
        shutil.rmtree(self.folder / "output", ignore_errors=True)
        for name, content in state.items():
            self.write(name, content)

    def products(self):
        """What a user takes for finished."""
        own = ("/journal/", "/slurm/", "/previous", "/kept/", "/.rackcast-files")
        state = self.state()
        return {name: state[name] for name in state if not name.endswith(".tmp") and not any(o in name for o in own)}

    def products_of(self, *commands):
        self.restore({})
        for command in commands:
            self.rackcast(*command)
        return self.products()

    def assert_one_of(self, *choices):
        found = self.products()
        differences = [sorted({name for name, _ in found.items() ^ choice.items()}) for choice in choices]
        self.assertIn([], differences)

    def start(self, command, fault=None, step=0):
        faulty = {"LD_PRELOAD": str(FAULTS), "FILE_FAULT": fault, "FILE_FAULT_STEP": str(step)} if fault else {}
        options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([PROGRAM, *map(str, command)], env={**os.environ, **faulty}, **options)
        self.addCleanup(process.kill)
        return process

    def after_each_fault(self, command, check, faults=("kill", "full", "fail")):
        """Calls `check` with the fault, for each different state in which a fault can leave the command's files."""
        before = self.state()
        self.rackcast(*command)
        complete, seen = self.products(), set()
        for fault in faults:
            for step in itertools.count(1):
                self.restore(before)
                process = self.start(command, fault, step)
                message = process.communicate(timeout=PATIENCE_S)[1]
                if "the fault has come" not in message:
                    self.assertGreater(step, 3, message)
                    break
                with self.subTest(fault=fault, step=step):
                    if fault == "kill":
                        self.assertEqual(process.returncode, -signal.SIGKILL)
                    elif process.returncode == 0:
                        self.assert_one_of(complete)
                    else:
                        self.assertEqual(process.returncode, 1)
                        self.assertRegex(message, f"error: .*output.*: cannot be written: {CAUSES[fault]}")
                        self.assertEqual([name for name in self.state() if name.endswith(".tmp")], [])
                    if (state := hash((fault == "full", *sorted(self.state().items())))) not in seen:
                        seen.add(state)
                        check(fault)

    def assert_rivals_never_mix(self, first, second):
        """While `first` stands still at a step, `second` starts. The files must be those of one that succeeded."""
        before, alone = self.state(), []
        for command in (first, second):
            self.restore(before)
            self.rackcast(*command)
            alone.append(self.products())
        refusals = 0
        for step in itertools.count(1):
            self.restore(before)
            paused = self.start(first, "pause", step)
            if os.waitid(os.P_PID, paused.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code != os.CLD_STOPPED:
                paused.communicate(timeout=PATIENCE_S)
                break
            rival = self.start(second)
            # It may be waiting for its turn.
            with contextlib.suppress(subprocess.TimeoutExpired):
                rival.wait(0.15)
            paused.send_signal(signal.SIGCONT)
            messages = paused.communicate(timeout=PATIENCE_S)[1] + rival.communicate(timeout=PATIENCE_S)[1]
            with self.subTest(step=step):
                statuses = [paused.returncode, rival.returncode]
                self.assertIn(statuses, ([0, 0], [0, 1], [1, 0]), messages)
                self.assert_one_of(*(files for files, status in zip(alone, statuses, strict=True) if status == 0))
                if 1 in statuses:
                    self.assertRegex(messages, "another process is writing|already exists")
                    refusals += 1
        self.assertGreater(refusals, 0)


class Studies(EveryStep):
    """A new study of two runs replaces an old one. Its first run was the other's second."""

    def setUp(self):
        super().setUp()
        self.write_jobs(seed=1, count=4)
        self.write_carbon("c", peak_hour=20)
        exports = [{"exportInterval": 7200, "filesToExport": ["powerSource", "service"]}]
        for name, traces in {"old": "ab", "new": "bc"}.items():
            paths = {CARBON: [f"carbon/{trace}.csv" for trace in traces]}
            self.write(f"{name}.json", experiment(sweep=paths, exportModels=exports))
        self.new = self.products_of(("run", "new.json"))
        self.old = self.products_of(("run", "old.json"))

    def assert_honest(self):
        """Every file is whole, and a summary or report stands only beside the files of its own study."""
        found = self.products()
        self.assertEqual([name for name in found if found[name] not in (self.old[name], self.new[name])], [])
        anywhere = set(self.state().values())
        self.assertEqual([name for name in self.old if "raw-output" in name and self.old[name] not in anywhere], [])
        if any(name.startswith((f"{RESULTS}/summary", f"{RESULTS}/report")) for name in found):
            self.assertTrue(found.items() <= self.old.items() or found.items() <= self.new.items())

    def assert_either_study_resumes(self, fault):
        self.assert_honest()
        state = self.state()
        for name, expected in {"new.json": self.new, "old.json": self.old}.items():
            self.restore(state)
            self.rackcast("run", name, "--resume")
            self.assert_one_of(expected)

    def test_run(self):
        self.after_each_fault(("run", "new.json", "-p", 1), self.assert_either_study_resumes)

    def test_a_shard(self):
        def check(fault):
            self.assert_honest()
            self.start(("gather", RESULTS)).communicate(timeout=PATIENCE_S)
            self.assert_honest()
            for shard in ("1/2", "0/2"):
                self.rackcast("run", "new.json", "--resume", "--shard", shard)
            self.rackcast("gather", RESULTS)
            self.assert_one_of(self.new)

        self.after_each_fault(("run", "new.json", "-p", 1, "--shard", "0/2"), check, faults=["kill"])

    def test_no_finished_run_is_lost_when_the_number_of_shards_changes(self):
        def check(fault):
            self.assertIn("0 runs simulated", self.rackcast("run", "old.json", "--resume").stdout)
            self.assert_one_of(self.old)

        self.after_each_fault(("run", "old.json", "--resume", "--shard", "0/2"), check, faults=["kill", "full"])

    def test_gather(self):
        def check(fault):
            self.assert_honest()
            self.rackcast("gather", RESULTS)
            self.assert_one_of(self.new)

        self.rackcast("run", "new.json", "--shard", "0/1")
        self.after_each_fault(("gather", RESULTS), check)

    def test_report(self):
        command = ("report", RESULTS, "--baseline", 1)
        rebased = self.products_of(("run", "old.json"), command)
        self.assertNotEqual(rebased, self.products_of(("run", "old.json")))
        self.after_each_fault(command, lambda fault: self.assert_one_of(self.old, rebased))

    def test_submit(self):
        def check(fault):
            self.assert_honest()
            for name, script in self.state().items():
                if name.endswith(".sh"):
                    self.assertRegex(script.decode(), r"\nexec .*(study|/2\")\n\Z")
            self.rackcast("run", "new.json", "--resume", "--shard", "0/1")
            self.rackcast("gather", RESULTS)
            self.assert_one_of(self.new)

        self.write("bin/sbatch", "#!/bin/sh\necho 7\n").chmod(0o755)
        self.enterContext(mock.patch.dict(os.environ, PATH=str(self.folder / "bin")))
        self.after_each_fault(("submit", "new.json", "--shards", 2), check, faults=["kill", "full"])

    def test_rival_runs(self):
        self.assert_rivals_never_mix(("run", "new.json", "-p", 1), ("run", "old.json", "--resume"))


class OtherCommands(EveryStep):
    def workload_import(self, run_s):
        job = [1, 0, -1, run_s, 1, *[-1] * 5, 1, *[-1] * 7]
        self.write(f"{run_s}.swf", " ".join(map(str, job)) + "\n")
        return "import", "swf", f"{run_s}.swf", "--core-speed", 2000, "-o", "output/trace"

    def carbon_import(self, intensity):
        header = "Datetime (UTC),Zone id,Carbon intensity gCO₂eq/kWh (Life cycle)"
        self.write(f"{intensity}.csv", f"{header}\n2024-01-01 00:00:00,NL,{intensity}\n")
        return "import", "electricitymaps", f"{intensity}.csv", "-o", "output/carbon.parquet"

    def fit(self, least_w):
        self.write("experiment.json", experiment())
        host = {"cpu": {"coreCount": 8, "coreSpeed": 2000}, "memory": {"memorySize": 16384}}
        self.write("topology.json", {"clusters": [{"hosts": [host]}]})
        readings = [f"{hour * HOUR_MS},{least_w + hour}" for hour in range(1, 9)]
        self.write(f"{least_w}.csv", "\n".join(["timestamp,power_draw", *readings]))
        return "fit", "experiment.json", "--measured", f"{least_w}.csv", "--write", "output/fitted.json"

    def test_an_import_never_pairs_new_tasks_or_fragments_with_old(self):
        def check(fault):
            found = self.products()
            if fault == "full" or len(found) == 2:
                self.assert_one_of(old, new)
            else:
                self.assertIn("tasks.parquet: the file is missing", self.refusal("validate", "experiment.json"))
            self.rackcast(*command)
            self.assertEqual(self.state().keys() - new.keys(), {"output/trace/.rackcast-files"})
            self.assert_one_of(new)

        self.sweep({COUNT: [2]}, workloads=[{"type": "ComputeWorkload", "pathToFile": "output/trace"}])
        command = self.workload_import(run_s=20)
        new, old = self.products_of(command), self.products_of(self.workload_import(run_s=10))
        self.assertEqual(new.items() & old.items(), set())
        self.after_each_fault(command, check)

    def test_a_single_file_is_the_old_or_the_new(self):
        for make in (self.carbon_import, self.fit):
            new, old = self.products_of(make(200)), self.products_of(make(100))
            self.assertNotEqual(new, old)
            self.after_each_fault(make(200), lambda fault, both=(old, new): self.assert_one_of(*both))

    def test_init_leaves_an_experiment_only_with_all_its_inputs(self):
        def check(fault):
            if fault == "kill" and "output/experiment.json" not in self.products():
                self.assertTrue(self.products().items() <= whole.items())
            else:
                self.assert_one_of(whole, {})

        whole = self.products_of(("init", "output"))
        self.restore({})
        self.after_each_fault(("init", "output"), check)

    def test_rivals(self):
        for make in (self.workload_import, self.carbon_import, self.fit, lambda _: ("init", "output")):
            self.restore({})
            self.assert_rivals_never_mix(make(100), make(2000))


if __name__ == "__main__":
    if SANITIZERS:
        skip_file("a sanitizer must be the first to intercept calls; test_study_faults.py runs with them")
    unittest.main()
