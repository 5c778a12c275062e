"""What submit hands to sbatch. A stand-in plays sbatch here; test_slurm.py has the real one."""

import json
import os
import sys
import unittest

from studies import COUNT, RESULTS, StudyTest

# Notes its arguments, and runs the job at once, from another folder.
SBATCH = """
import json, os, subprocess, sys
from pathlib import Path

calls = Path(__file__).with_name("calls")
with calls.open("a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
options = dict(word.partition("=")[::2] for word in sys.argv[1:-1])
if options.get("--refuse") in ("all", options["--job-name"]):
    sys.exit("sbatch: error: invalid partition specified")
assert not {"SBATCH_ARRAY_INX", "SBATCH_WAIT"} & set(os.environ)
cluster = ";" + options["--clusters"].split(",")[-1] if "--clusters" in options else ""
print(f"Welcome to the cluster\\n{len(calls.read_text().splitlines())}{cluster}", flush=True)
failed = False
for part in options.get("--array", "0").partition("%")[0].split(","):
    for index in range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1):
        if options.get("--lose") not in (str(index), options["--job-name"]):
            job = {**os.environ, "SLURM_ARRAY_TASK_ID": str(index)}
            failed |= subprocess.run(["/bin/sh", sys.argv[-1]], cwd="/", env=job, capture_output=True).returncode != 0
sys.exit(failed and "--wait" in options)
"""


class Submit(StudyTest):
    def setUp(self):
        super().setUp()
        self.write("bin/sbatch", f"#!{sys.executable}\n{SBATCH}").chmod(0o755)
        self.bin = self.folder / "bin"

    def submit(self, *options, status=0, file="experiment.json"):
        variables = {**os.environ, "PATH": str(self.bin), "SBATCH_ARRAY_INX": "5", "SBATCH_WAIT": "1"}
        return self.rackcast("submit", file, *options, status=status, env=variables)

    def calls(self):
        log = self.bin / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def test_an_array_and_a_job_that_gathers_after_any_outcome(self):
        printed = self.submit("--shards", 9, "--summary-only", "--", "--time=5", "-J", "a b").stdout
        self.assertIn("Submitted job 1: 6 runs in shards 0-5 of 9\nSubmitted job 2", printed)
        array, gather = self.calls()
        self.assertEqual(array[2:-1], ["--time=5", "-J", "a b", "--parsable", "--array=0-5"])
        self.assertEqual(gather[2:-1], ["--time=5", "-J", "a b", "--parsable", "--dependency=afterany:1"])
        self.assert_files(self.reference("--summary-only"))

    def test_submitting_again_does_only_what_is_missing(self):
        done = self.submit("--shards", 3, "--wait", "--", "--lose=1", status=1)
        self.assertIn("2 of 6 runs are missing, in shard 1 of 3", done.stderr)
        self.assertIn("--array=1 ", self.submit("--shards", 3, "--dry-run").stdout)
        self.assertIn("carbon_net_kg", self.submit("--shards", 3, "--wait").stdout)
        self.assertIn("--array=1", self.calls()[2])
        self.assertIn("nothing to submit", self.submit("--shards", 2).stdout)
        self.assertEqual(len(self.calls()), 4)
        self.assert_files(self.reference())

    def test_only_the_array_is_throttled_and_gathering_follows_it_to_its_cluster(self):
        self.submit("--shards", 2, "--summary-only", "--throttle", 1, "--", "--clusters=east,west")
        array, gather = self.calls()
        self.assertEqual(array[-2], "--array=0-1%1")
        self.assertEqual(
            gather[2:-1], ["--clusters=east,west", "--parsable", "--dependency=afterany:1", "--clusters=west"]
        )

    def test_earlier_results_stay_until_slurm_accepts_and_then_never_pass_for_the_new(self):
        self.run_study("--summary-only")
        earlier = self.files()
        self.write_jobs(seed=2)
        self.submit("--shards", 2, "--", "--refuse=all", status=1)
        self.assert_files(earlier)
        done = self.submit("--shards", 2, "--wait", "--", "--lose=rackcast-shard", status=1)
        self.assertIn("6 of 6 runs are missing", done.stderr)
        self.assertIn(f"which are now in {RESULTS}/previous", done.stderr)
        self.assert_no_summary()

    def test_names_stay_text(self):
        odd = 'it\'s "$HOME" `x`; *\r\n#SBATCH %a \\ é'
        self.folder /= odd
        self.write_inputs()
        self.sweep({COUNT: [2, 3]}, name=odd[:-4])
        (self.folder / "experiment.json").rename(self.folder / f"-{odd}.json")
        self.submit("--shards", 2, "--wait", f"--output=-{odd}", file=f"./-{odd}.json")
        self.assertEqual(self.table(f"-{odd}/{odd[:-4]}/summary.parquet")["hosts"], [2, 3])

    def test_a_dry_run_prints_the_scripts_and_writes_nothing(self):
        printed = self.submit("--shards", 4, "--dry-run", "--strict").stdout
        self.assertIn('run experiment.json --resume --strict --shard "$SLURM_ARRAY_TASK_ID/4"\n', printed)
        self.assertIn(f"gather {RESULTS}\n", printed)
        self.assertEqual(self.calls(), [])
        self.assertFalse((self.folder / "output").exists())

    def test_refusals_before_any_job(self):
        for options in ([], ["--shards", 0], ["--shards", 2, "--throttle", 0], ["--shards", 2, "other.json"]):
            self.submit(*options, status=2)
        for word in ("--array=1", "--arr=1", "-a1", "--wait", "-HW", "--wrap=x", "--quiet", "-Q"):
            self.assertIn(f"{word} cannot be passed on", self.submit("--shards", 2, "--", word, status=2).stderr)
        self.submit("--shards", 2, "--dry-run", "--", "--wait-all-nodes=1", "--account=a", "-Ja", "-H", "--qos=Q")
        self.hold_study(0)
        self.assertIn("is writing these results", self.submit("--shards", 2, status=1).stderr)
        self.sweep({COUNT: [2]}, name="")
        self.assertIn("submit needs an experiment with a name", self.submit("--shards", 2, status=1).stderr)
        self.sweep({COUNT: [2, -1]})
        self.assertIn("-1", self.submit("--shards", 2, status=1).stderr)
        self.assertEqual(self.calls(), [])

    def test_refusals_of_sbatch(self):
        message = self.submit("--shards", 2, "--", "--refuse=all", status=1).stderr
        self.assertRegex(message, "did not accept the job array\n.*invalid partition")
        message = self.submit("--shards", 2, "--wait", "--", "--refuse=rackcast-gather", status=1).stderr
        self.assertIn(f"when job 2 has ended, use rackcast gather {RESULTS}", message)
        (self.bin / "sbatch").unlink()
        message = self.submit("--shards", 2, "-o", "elsewhere", status=1).stderr
        self.assertIn("sbatch cannot be started: it is not on the PATH", message)


if __name__ == "__main__":
    unittest.main()
