"""Each reader refuses input beyond its limit. Nesting is tested with each format, and Autosubmit's files apart."""

import gzip
import resource
import unittest

from harness import SANITIZERS, CommandTest

MIB = 2**20
IMPORT = ("-o", "out", "--core-speed", "1000")


class Limits(CommandTest):
    def empty_file(self, name, size):
        """It takes no room on the disk."""
        with self.write(name, "").open("ab") as file:
            file.truncate(size)
        return name

    def test_the_size_of_a_file(self):
        self.assertIn("larger than 1024 MiB", self.refusal("validate", self.empty_file("e.json", 1024 * MIB + 1)))
        log = self.empty_file("log.swf", 4096 * MIB + 1)
        self.assertIn("larger than 4096 MiB", self.refusal("import", "swf", log, *IMPORT))
        self.assertIn("larger than 4096 MiB", self.refusal("metrics", log))
        self.empty_file("h/tmp/a000_SIM_TOTAL_STATS", 1024 * MIB + 1)
        self.assertIn("larger than 1024 MiB", self.refusal("metrics", "h"))

    def test_imports_that_multiply(self):
        self.write("0.json", {})
        for level in range(1, 41):
            self.write(f"{level}.json", {"id": [{"importFrom": f"{level - 1}.json"}] * 2})
        self.assertIn("more than 100,000,000 values", self.refusal("validate", "40.json"))


@unittest.skipIf(SANITIZERS, "reaches limits that are far above real use")
class LargeInputs(CommandTest):
    def test_the_length_of_a_line(self):
        longest = b";" * (16 * MIB)
        self.write("log.txt", longest + b"\r\n" + longest + b"\n" + longest + b";\n")
        self.write("h/tmp/a000_SIM_TOTAL_STATS", (self.folder / "log.txt").read_bytes())
        for command in [
            ("import", "swf", "log.txt", *IMPORT),
            ("import", "sacct", "log.txt", *IMPORT),
            ("import", "electricitymaps", "log.txt", "-o", "c.parquet"),
            ("metrics", "h"),
            ("metrics", "log.txt"),
        ]:
            with self.subTest(command):
                self.assertIn(":3: the line is longer than 16 MiB", self.refusal(*command))

    def test_the_size_of_an_unpacked_file(self):
        self.write("log.swf.gz", gzip.compress(b"\n" * (16 * MIB)) * 400)
        self.assertIn("larger than 1 GiB when unpacked", self.refusal("import", "swf", "log.swf.gz", *IMPORT))
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, 2e9)

    def test_the_values_of_a_json_file(self):
        self.write("e.json", b"[" + b"0," * 50_000_000 + b"0]")
        self.assertIn("more than 50,000,000 values", self.refusal("validate", "e.json"))


if __name__ == "__main__":
    unittest.main()
