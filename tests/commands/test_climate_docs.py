"""The examples of docs/workflow.md and docs/forecast.md give what those pages show."""

import re
import shlex
import textwrap
import unittest

from harness import ROOT, SANITIZERS, CommandTest


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL).group(1)


class Examples(CommandTest):
    def test_the_edges_of_the_small_workflow(self):
        page = (ROOT / "docs/workflow.md").read_text()
        edges = self.rackcast("workflow", self.write("a.yml", first_block(page, "yaml")), "--edges").stdout
        self.assertIn(f"\n\n{textwrap.indent(edges, '    ')}\n", page)

    @unittest.skipIf(SANITIZERS, "plays over a million jobs")
    def test_the_forecast_from_the_pilot(self):
        page = (ROOT / "docs/forecast.md").read_text()
        self.write("a001.yml", first_block(page, "yaml"))
        self.write("pilot.csv", first_block(page, "csv"))
        command, shown = first_block(page, "console").split("\n", 1)
        self.assertEqual(self.rackcast(*shlex.split(command)[2:]).stdout, shown)


if __name__ == "__main__":
    unittest.main()
