"""Check that each folder of src/ includes only what docs/dev/architecture.md allows, and that type names are unique."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The one folder that may include each library.
WRAPPED_BY = {
    **dict.fromkeys(["arrow", "parquet", "nlohmann", "yaml-cpp", "sqlite3.h", "zlib.h"], "io"),
    "CLI": "cli",
    "nanobind": "python",
}


def allowed_folders() -> dict[str, set[str]]:
    """The table lists a folder after all that it uses."""
    allowed: dict[str, set[str]] = {}
    table = (ROOT / "docs/dev/architecture.md").read_text().split("## Interfaces")[0]
    for folder, uses in re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", table, re.M):
        allowed[folder] = {folder}.union(*(allowed[used] for used in re.findall(r"`(\w+)`", uses)))
    return allowed


def fault_of_include(folder: str, header: str, is_quoted: bool, allowed: dict[str, set[str]]) -> str | None:
    parts = header.split("/")
    if ".." in parts or (is_quoted and parts[0] not in allowed):
        return f"{header} must be given by its path from src/"
    if parts[0] in allowed and parts[0] not in allowed[folder]:
        return f"{folder} may not use {parts[0]}"
    if WRAPPED_BY.get(parts[0], folder) != folder:
        return f"only {WRAPPED_BY[parts[0]]} may include {header}"
    return None


def faults_of(file: Path, allowed: dict[str, set[str]]) -> list[str]:
    folder = file.relative_to(ROOT / "src").parts[0]
    if folder not in allowed:
        return [f"{file.relative_to(ROOT)}: the table has no folder {folder}"]
    faults = []
    for number, line in enumerate(file.read_text().splitlines(), 1):
        included = re.match(r'\s*#\s*include\s*([<"])([^>"]*)', line)
        if included and (fault := fault_of_include(folder, included[2], included[1] == '"', allowed)):
            faults.append(f"{file.relative_to(ROOT)}:{number}: error: {fault}")
    return faults


def repeated_types() -> list[str]:
    """The linker would merge the inline members of two types of one name, without a word."""
    first_seen: dict[str, Path] = {}
    faults = []
    for file in sorted((ROOT / "src").rglob("*.[ch]pp")):
        public = re.sub(r"^namespace \{$.*?^\}  // namespace$", "", file.read_text(), flags=re.M | re.S)
        for name in re.findall(r"^(?:struct|class|enum class) (\w+) (?:final )?[{:]", public, re.M):
            other = first_seen.setdefault(name, file)
            if other != file:
                faults.append(f"{file.relative_to(ROOT)}: error: {other.relative_to(ROOT)} defines {name} too")
    return faults


def main() -> int:
    allowed = allowed_folders()
    faults = [fault for file in sorted((ROOT / "src").rglob("*.[ch]pp")) for fault in faults_of(file, allowed)]
    faults += repeated_types()
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
