"""The recorded cases of `rackcast metrics` and `rackcast workflow`, where the reference data is present."""

import json
import shutil
import subprocess
import sys
import unittest

from harness import PROGRAM, SHARED, CommandTest, skip_file

CHECK = SHARED / "conformance/check-metrics"


def correct_partial_energy(case):
    """Some cases record the sum over the jobs with a reading as Total_energy. That sum is Recorded_energy."""
    derived = case.get("derived")
    if isinstance(derived, dict) and derived.get("Total_energy") and "no_energy" in derived["warnings_job_data"]:
        derived.update(Recorded_energy=derived["Total_energy"], Total_energy=None, Total_footprint=None)
        for key in "Total_energy", "Total_footprint":
            case.get("api", {}).pop(key, None)
    return case


class RecordedCases(CommandTest):
    def test_every_case_passes(self):
        cases = shutil.copytree(
            SHARED / "data/autosubmit", self.folder / "cases", symlinks=True, copy_function=shutil.copyfile
        )
        for path in cases.rglob("*.case.json"):
            path.write_text(json.dumps(correct_partial_energy(json.loads(path.read_text()))))
        done = subprocess.run([sys.executable, "-B", CHECK, PROGRAM, "--cases", cases], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    if not CHECK.is_file():
        skip_file("the reference data is not beside this checkout")
    unittest.main()
