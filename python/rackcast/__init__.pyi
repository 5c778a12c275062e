from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas
import pyarrow

__all__ = ["Error", "InputWarning", "Results", "forecast", "load", "metrics", "run"]
__version__: str

class Error(ValueError): ...
class InputWarning(UserWarning): ...

class Results:
    @property
    def folder(self) -> Path: ...
    @property
    def summary(self) -> pandas.DataFrame: ...
    def table(self, name: str, scenario: int = 0, seed: int | None = None) -> pandas.DataFrame: ...
    def arrow(self, name: str, scenario: int = 0, seed: int | None = None) -> pyarrow.Table: ...

def run(
    experiment: str | PathLike[str] | Mapping[str, Any],
    *,
    sweep: Mapping[str, Any] | None = None,
    output: str | PathLike[str] | None = None,
    parallelism: int | None = None,
    summary_only: bool = False,
    resume: bool = False,
    strict: bool = False,
) -> Results: ...
def load(folder: str | PathLike[str]) -> Results: ...
def metrics(path: str | PathLike[str], **options: Any) -> dict[str, Any]: ...
def forecast(conf: str | PathLike[str], **options: Any) -> dict[str, Any]: ...
