"""Runs the example in the current folder with an installed module."""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

import rackcast

package = Path(rackcast.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").is_file()
assert list(package.glob("*.pyi"))

version = subprocess.check_output([Path(sys.prefix, "bin/rackcast"), "--version"], text=True)
assert version == f"rackcast {importlib.metadata.version('rackcast')}\n", version

results = rackcast.run("experiment.json", output="output")
assert list(results.summary["scenario"]) == [0, 1, 2, 3, 4, 5], results.summary
assert results.arrow("host").num_rows == len(results.table("host")) > 0
