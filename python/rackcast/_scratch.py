"""The temporary folder of results that were given no other."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path


def remove_folder(path: Path, process: int) -> None:
    # A forked process has a copy of the owner, and its parent still needs the files.
    if os.getpid() == process:
        shutil.rmtree(path, ignore_errors=True)


class ScratchFolder:
    """It is removed when nothing refers to it any more, or the interpreter ends."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="rackcast-")).absolute()
        weakref.finalize(self, remove_folder, self.path, os.getpid())

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def __deepcopy__(self, memo: object) -> "ScratchFolder":
        return self
