"""The recorded cases of `rackcast metrics` and `rackcast workflow`, where the reference data is present."""

import subprocess
import sys
import unittest

from harness import PROGRAM, SHARED, skip_file

CHECK = SHARED / "conformance/check-metrics"


class RecordedCases(unittest.TestCase):
    def test_every_case_passes(self):
        done = subprocess.run([sys.executable, "-B", CHECK, PROGRAM], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    if not CHECK.is_file():
        skip_file("the reference data is not beside this checkout")
    unittest.main()
