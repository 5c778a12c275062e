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
    # A case without an experiment needs a command that writes one from Slurm's own files.
    pattern = "*/experiment.json" if folder.name == "slurm" else "*/case.json"
    names = [file.parent.name for file in sorted(folder.glob(pattern)) if not (SANITIZERS and is_heavy(file.parent))]
    return subprocess.run([sys.executable, CHECK, PROGRAM, *names, "--cases", folder]).returncode == 0


results = [passes(CHECK.parent / folder) for folder in ("cases", "power", "slurm")]
sys.exit(0 if all(results) else 1)
