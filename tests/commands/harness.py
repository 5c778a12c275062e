"""Runs the built program in a scratch folder, as a user would."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("RACKCAST", ROOT / "build/rackcast")).resolve()
SANITIZERS = os.environ.get("RACKCAST_SANITIZERS", "")
SHARED = ROOT.parent / "shared"
needs_shared = unittest.skipUnless(SHARED.is_dir(), "the reference data is not beside this checkout")


def skip_file(reason):
    """Ends the whole file with the status that CTest shows as skipped."""
    print(f"skipped: {reason}")
    sys.exit(77)


def obey_permissions():
    """As `preexec_fn`, makes the modes of files hold for root too."""
    drop_capability, override_permissions = 24, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) != 0:
        raise OSError("root cannot give up its right to write anywhere")


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        """Writes text, bytes, a dict of columns (for .parquet) or anything else as JSON."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        elif path.suffix == ".parquet":
            pq.write_table(pa.table(content), path)
        else:
            path.write_text(json.dumps(content, indent=1))
        return path

    def rackcast(self, *arguments, status=0, **options):
        """Runs the program and checks its exit status."""
        options = {"cwd": self.folder, "timeout": 600, **options}
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refusal(self, *arguments):
        """The message of a command that must refuse its input."""
        message = self.rackcast(*arguments, status=1).stderr
        self.assertNotRegex(message, "Sanitizer|runtime error|fault in rackcast")
        return message

    def table(self, name):
        """A Parquet file as a dict of lists."""
        return pq.ParquetFile(self.folder / name).read().to_pydict()
