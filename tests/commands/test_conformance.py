"""The reference cases: OpenDC2's recorded results, and derived ones where OpenDC2 is wrong."""

import subprocess
import sys

from harness import PROGRAM, SANITIZERS, SHARED, skip_file

CHECK = SHARED / "conformance/check"
if not CHECK.exists():
    skip_file("the reference cases are not beside this checkout")

cases = sorted(case.parent for case in CHECK.parent.glob("cases/*/case.json"))
if SANITIZERS:
    # A week of a real cluster, or centuries of outages, take minutes in an unoptimised, instrumented build.
    cases = [
        case
        for case in cases
        if not case.name.startswith(("real-", "failure-prefabs"))
        and not any(b"data/workloads" in file.read_bytes() for file in case.glob("*.json"))
    ]
sys.exit(subprocess.run([sys.executable, CHECK, PROGRAM, *(case.name for case in cases)]).returncode)
