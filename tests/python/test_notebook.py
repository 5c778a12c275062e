"""Runs the notebook of the examples in a real kernel."""

import os
import unittest
from unittest import mock

import nbformat
from nbclient import NotebookClient
from support import PACKAGES, ROOT, PackageTest
from traitlets.config import Config

# What the notebook's text says of its results.
CLAIMS = """
assert len(jobs) == len(tasks) and jobs.start_time.notna().all()
assert sizes.summary.wait_p95_s.iloc[0] > 10 * sizes.summary.wait_p95_s.iloc[-1]
assert sizes.summary.grid_energy_kwh.is_monotonic_increasing
by_policy = compared.summary.set_index("policy")
assert by_policy.wait_mean_s.shortest_first < by_policy.wait_mean_s["batch easy"]
assert by_policy.wait_max_s.shortest_first > by_policy.wait_max_s["batch easy"]
assert by_policy.carbon_operational_kg.idxmin() == by_policy.wait_mean_s.idxmax() == "wait_for_clean_power"
"""


class Notebook(PackageTest):
    def test_it_is_stored_without_outputs_and_runs(self):
        notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
        nbformat.validate(notebook)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.assertEqual([cell.source for cell in code if cell.outputs or cell.execution_count], [])

        notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS))
        own = {name: str(self.folder) for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")}
        self.enterContext(mock.patch.dict(os.environ, own, PYTHONPATH=str(PACKAGES)))
        os.environ.pop("MPLBACKEND", None)
        config = Config(KernelManager={"transport": "ipc", "ip": "kernel"})
        NotebookClient(notebook, timeout=600, startup_timeout=300, config=config).execute()

        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        shown = [output.get("data", {}) for output in outputs]
        self.assertEqual(sum("image/png" in data for data in shown), 3)
        self.assertEqual(sum("<th>scenario</th>" in data.get("text/html", "") for data in shown), 1)
        self.assertEqual([output.text for output in outputs if "Warning" in output.get("text", "")], [])


if __name__ == "__main__":
    unittest.main()
