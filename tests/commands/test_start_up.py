"""The program starts without Arrow's cloud libraries, and does the same with them."""

import shutil
import subprocess
import unittest

from harness import PROGRAM, CommandTest, skip_file

if not (PROGRAM.parent / "stand-ins").is_dir():
    skip_file("this build has no stand-ins")


def libraries_of(program):
    return subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout


class StartUp(CommandTest):
    def results_of(self, program, name):
        folder = self.folder / name
        subprocess.run([program, "init", folder], check=True, capture_output=True)
        subprocess.run([program, "run", "experiment.json"], cwd=folder, check=True, capture_output=True)
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.parquet")}

    def test_a_copy_without_the_stand_ins_loads_the_real_libraries_and_writes_the_same_bytes(self):
        (self.folder / "bin").mkdir()
        copy = shutil.copy(PROGRAM, self.folder / "bin")
        self.assertIn("libcurl", libraries_of(copy))
        self.assertNotIn("libcurl", libraries_of(PROGRAM))
        results = self.results_of(PROGRAM, "with")
        self.assertGreater(len(results), 30)
        self.assertEqual(results, self.results_of(copy, "without"))


if __name__ == "__main__":
    unittest.main()
