"""The reference cases: recorded results of OpenDC2 and of Slurm, and derived ones where those are wrong or silent."""

import subprocess
import sys

from harness import PROGRAM, SANITIZERS, SHARED, skip_file

CHECK = SHARED / "conformance/check"
if not CHECK.exists():
    skip_file("the reference cases are not beside this checkout")


def is_heavy(case):
    """A week of a real cluster, or centuries of outages, take minutes in an unoptimised, instrumented build."""
    return case.name.startswith(("real-", "failure-prefabs")) or any(
        b"data/workloads" in file.read_bytes() for file in case.glob("*.json")
    )


def passes(folder):
    cases = sorted(file.parent for file in folder.glob("*/case.json"))
    names = [case.name for case in cases if not (SANITIZERS and is_heavy(case))]
    return subprocess.run([sys.executable, CHECK, PROGRAM, *names, "--cases", folder]).returncode == 0


results = [passes(CHECK.parent / folder) for folder in ("cases", "power", "slurm")]
sys.exit(0 if all(results) else 1)
