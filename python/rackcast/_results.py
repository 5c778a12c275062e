"""Reading a results folder."""

import copy
import functools
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

from rackcast import _core
from rackcast._compare import compare_runs
from rackcast._errors import Error, kind_of
from rackcast._options import path_bytes
from rackcast._plain import plain_scalar
from rackcast._scratch import ScratchFolder

if TYPE_CHECKING:
    import pandas
    import pyarrow

Run = tuple[int, int]  # The scenario and the seed.
Stamp = tuple[int, int, int]

# The tables that have several rows for each run, and how a study gets each.
ROW_TABLES = {
    "periods": "give the experiment a period, such as month",
    "groups": "it needs a workload with the column user, account, partition or qos",
}


def stamp_of(file: int | Path | os.DirEntry[str]) -> Stamp | None:
    """A table is replaced by renaming a new file over it, which changes this."""
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def stamp_tables(folder: Path) -> dict[Run, dict[str, Stamp | None]]:
    runs = {}
    for run_folder in folder.glob("raw-output/*/seed=*/"):
        if numbers := re.fullmatch(r"(\d+)/seed=(-?\d+)", f"{run_folder.parent.name}/{run_folder.name}"):
            files = [file for file in os.scandir(run_folder) if file.name.endswith(".parquet")]
            runs[int(numbers[1]), int(numbers[2])] = {file.name[: -len(".parquet")]: stamp_of(file) for file in files}
    return runs


def read_parquet(source: Any, file: Path, *, use_threads: bool) -> "pyarrow.Table":
    import pyarrow
    import pyarrow.parquet

    try:
        return pyarrow.parquet.ParquetFile(source, pre_buffer=False).read(use_threads=use_threads)
    except MemoryError:
        raise
    except (pyarrow.ArrowException, OSError) as error:
        raise Error(f"{file}: the Parquet file is damaged: {error}") from None


def whole_number(value: object, name: str) -> int:
    number = plain_scalar(value, name)
    # A row of a frame has floats for its integers, if another column has any.
    if isinstance(number, bool) or not isinstance(number, int | float) or number != int(number):
        raise Error(f"{name} is {number!r}; it must be a whole number")
    return int(number)


class Results:
    """The results of a study, from `run` or `load`. A notebook shows them as their summary."""

    def __init__(self, folder: Path, scratch: ScratchFolder | None = None) -> None:
        self._folder = folder.absolute()
        self._scratch = scratch
        self._summary_file = self._folder / "summary.parquet"
        if not os.path.isfile(self._summary_file):
            _core.refuse_results_folder(bytes(folder), "there is no summary.parquet here, so no study has finished")
        stamp = stamp_of(self._summary_file)
        others = _core.runs_without_tables(bytes(self._folder))
        self._summary_bytes = self._summary_file.read_bytes()
        files = [self._folder / f"{name}.parquet" for name in ROW_TABLES]
        self._row_tables = {file.stem: file.read_bytes() for file in files if file.is_file()}
        self._tables = stamp_tables(self._folder)
        for run in others:
            self._tables.pop(run, None)
        # A run with other inputs moves the summary away before it replaces any table.
        if stamp_of(self._summary_file) != stamp:
            raise Error(f"{folder}: another run is replacing these results")

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if self._scratch is None:
            return super().__reduce_ex__(protocol)
        # The temporary folder ends with this object, as when a worker process returns it, so the files go along.
        files = [file for file in self._folder.rglob("*") if file.is_file()]
        contents = {str(file.relative_to(self._folder)): file.read_bytes() for file in files}
        return unpack_results, (self._folder.name, contents)

    def __copy__(self) -> "Results":
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(self.__dict__)
        return duplicate

    def __deepcopy__(self, memo: dict[int, Any]) -> "Results":
        """Unlike a pickle, a copy shares the files."""
        duplicate = copy.copy(self)
        duplicate.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return duplicate

    @property
    def folder(self) -> Path:
        """The folder that holds the summary, the tables and report.html."""
        return self._folder

    @functools.cached_property
    def summary(self) -> "pandas.DataFrame":
        """A row for each run."""
        return self.table("summary")

    @functools.cached_property
    def periods(self) -> "pandas.DataFrame":
        """A row for each run and each day, week or month. The experiment must have the key `period`."""
        return self.table("periods")

    @functools.cached_property
    def groups(self) -> "pandas.DataFrame":
        """A row for each run and each user, account, partition and QOS. The workload must have such a column."""
        return self.table("groups")

    def table(self, name: str, scenario: int = 0, seed: int | None = None) -> "pandas.DataFrame":
        """A table of one run: host, task, powerSource, battery, service or job. The first seed is the default."""
        return self.arrow(name, scenario, seed).to_pandas()

    def arrow(self, name: str, scenario: int = 0, seed: int | None = None) -> "pyarrow.Table":
        """The same as `table`, as an Arrow table. `name` may also be "summary", "periods" or "groups"."""
        import pyarrow

        if not isinstance(name, str):
            raise Error(f"name is {kind_of(name)}; it must be the name of a table")
        if name == "summary":
            # Arrow's threads must not be the last to hold bytes of Python, which may be ending by then.
            return read_parquet(pyarrow.BufferReader(self._summary_bytes), self._summary_file, use_threads=False)
        if name in ROW_TABLES:
            file = self._folder / f"{name}.parquet"
            if name not in self._row_tables:
                raise Error(f"{self._folder}: there is no {file.name}; {ROW_TABLES[name]}")
            return read_parquet(pyarrow.BufferReader(self._row_tables[name]), file, use_threads=False)
        scenario, seed = self._run(scenario, seed)
        stamps = self._tables.get((scenario, seed), {})
        if name not in stamps:
            there = f"it has {', '.join(sorted(stamps))}" if stamps else "it has none, as with summary_only"
            raise Error(f"{self._folder}: scenario {scenario}, seed {seed} has no table {name!a}; {there}")
        file = self._folder / f"raw-output/{scenario}/seed={seed}/{name}.parquet"
        if stamp_of(file) == stamps[name]:
            _core.check_parquet(bytes(file))
            with pyarrow.OSFile(bytes(file)) as source:
                if stamp_of(source.fileno()) == stamps[name]:
                    return read_parquet(source, file, use_threads=True)
        raise Error(f"{file}: the table has been replaced or removed since these results were made or loaded")

    def compare(self, **options: Any) -> "pandas.DataFrame":
        """The rows of `rackcast compare`, with the columns of its CSV. The spread is in `attrs["spread"]`.

        The options are `figure`, `baseline`, `pool`, `where`, `best`, `best_highest` and `by`. One that may repeat
        takes a list, and `baseline` also a dict, such as `{"capacity": 0}`.
        """
        frame = compare_runs(self._folder, options)
        if self._summary_file.read_bytes() != self._summary_bytes:
            raise Error(f"{self._summary_file}: the summary has been replaced since these results were made or loaded")
        return frame

    @functools.cached_property
    def _seeds(self) -> dict[int, list[int]]:
        summary = self.arrow("summary")
        seeds: dict[int, list[int]] = {}
        for scenario, seed in zip(summary["scenario"].to_pylist(), summary["seed"].to_pylist(), strict=True):
            seeds.setdefault(scenario, []).append(seed)
        return seeds

    def _run(self, scenario: int, seed: int | None) -> Run:
        scenario = whole_number(scenario, "scenario")
        if scenario not in self._seeds:
            raise Error(f"scenario is {scenario}; it must be from 0 to {len(self._seeds) - 1}")
        seeds = self._seeds[scenario]
        seed = seeds[0] if seed is None else whole_number(seed, "seed")
        if seed not in seeds:
            raise Error(f"seed is {seed}; it must be from {seeds[0]} to {seeds[-1]}")
        return scenario, seed

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str | None:
        html: str | None = self.summary._repr_html_()
        return html


def unpack_results(name: str, contents: dict[str, bytes]) -> Results:
    """Gives pickled results a temporary folder of their own."""
    scratch = ScratchFolder()
    for relative_path, content in contents.items():
        file = scratch.path / name / relative_path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return Results(scratch.path / name, scratch)


def load(folder: str | os.PathLike[str]) -> Results:
    """The results of an earlier run, which are in OUTPUTFOLDER/NAME."""
    return Results(Path(os.fsdecode(path_bytes(folder, "folder"))))
