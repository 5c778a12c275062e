"""The small inputs on which a release was wrong, where the reference data is present."""

import fnmatch
import subprocess
import unittest

from harness import PROGRAM, SANITIZERS, SHARED, skip_file

CASES = SHARED / "faults"
# The cases that measure time belong to the benchmarks.
PATTERNS = ["input-*", "safety-*", "outside-*", "climate-*", "study-*"]


class FaultCases(unittest.TestCase):
    def test_every_case_passes(self):
        present = [check.parent.name for check in CASES.glob("*/check")]
        names = sorted(name for pattern in PATTERNS for name in fnmatch.filter(present, pattern))
        self.assertTrue(names)
        done = subprocess.run([CASES / "run", PROGRAM, *names], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    if SANITIZERS:
        skip_file("the cases cap the memory below what a sanitizer reserves")
    if not CASES.is_dir():
        skip_file("the reference data is not beside this checkout")
    unittest.main()
