"""The check of the layers, which `make lint` runs, finds what it is there to find."""

import subprocess
import sys
import unittest

from harness import ROOT, CommandTest


class Layers(CommandTest):
    def faults(self, sources):
        for name in ("tools/check_layers.py", "docs/dev/architecture.md"):
            self.write(name, (ROOT / name).read_text())
        for name, text in sources.items():
            self.write(f"src/{name}", text)
        done = subprocess.run([sys.executable, self.folder / "tools/check_layers.py"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1 if done.stdout else 0, done.stderr)
        return done.stdout

    def test_a_folder_may_use_what_its_own_folders_use(self):
        self.assertEqual(self.faults({"engine/a.cpp": '#include "base/time.hpp"\n#include <sys/stat.h>\n'}), "")

    def test_a_forbidden_include_is_found_in_any_spelling(self):
        for line, fault in [
            ('#include "io/json.hpp"', "engine may not use io"),
            ("#  include <io/json.hpp>", "engine may not use io"),
            ('#include "../io/json.hpp"', "by its path from src/"),
            ('#include "engine/../io/json.hpp"', "by its path from src/"),
            ("#include <parquet/api/reader.h>", "only io may"),
            ("#include <CLI/CLI.hpp>", "only cli may"),
        ]:
            self.assertRegex(self.faults({"engine/a.cpp": f"\n{line}\n"}), f"^src/engine/a.cpp:2: error: .*{fault}")

    def test_a_folder_must_be_in_the_table(self):
        self.assertIn("the table has no folder misc", self.faults({"misc/a.cpp": ""}))

    def test_two_types_may_not_share_a_name(self):
        self.assertIn("defines Row too", self.faults({"io/a.hpp": "struct Row {};", "grid/b.hpp": "class Row {};"}))


if __name__ == "__main__":
    unittest.main()
