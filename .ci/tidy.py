#!/usr/bin/env python3
"""Runs clang-tidy on all C++ code, from the compile commands of the preset `lint`.

Nearly all of clang-tidy's time goes into parsing and instantiating library headers. The unity
files of several targets are therefore merged, and file-local names must differ within each group.

Usage: .ci/tidy.py [PATTERN]    PATTERN selects the translation units by path.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD_DIRECTORY = Path(__file__).resolve().parents[1] / "build-lint"

# Maps a merged file to a pattern of its unity files; the first match applies. The directory of the
# merged file selects its .clang-tidy.
GROUPS = {
    "storage.cpp": "framework/(formats|datasets|runner|cluster|mpi)/",
    "interfaces.cpp": "framework/(pipeline|estimators|analysis|api)/",
    "program.cpp": "framework/report/|experiments/CMakeFiles/",
    "numerical.cpp": "framework/",
    "tests/program.cpp": "tests/(program|cluster|datasets|formats|runner)/",
    "tests/library.cpp": "tests/(?!CMakeFiles|pipeline|report|statistics|topology|api/CMakeFiles/two_fits)",
}


def get_flags(entry: dict[str, str]) -> list[str]:
    """Returns the preprocessor flags of a compile command."""
    arguments = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
    return [argument for argument in arguments if argument.startswith(("-D", "-I", "-isystem"))]


def list_units() -> dict[Path, list[str]]:
    """Writes the merged files, and returns the flags of each translation unit."""
    sources: dict[Path, list[str]] = defaultdict(list)
    flags: dict[Path, list[str]] = defaultdict(list)
    for entry in json.loads((BUILD_DIRECTORY / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if unit.stem.endswith("_pch") or "_pch.dir" in str(unit):
            continue
        if unit.parent.name == "Unity":
            target = str(unit.relative_to(BUILD_DIRECTORY))
            if name := next((name for name in GROUPS if re.match(GROUPS[name], target)), None):
                sources[unit := BUILD_DIRECTORY / name].append(entry["file"])
        flags[unit] += get_flags(entry)
    for unit, files in sources.items():
        unit.write_text("".join(f'#include "{file}"\n' for file in files))
    return {unit: list(dict.fromkeys(flags[unit])) for unit in [*sources, *flags]}


def main() -> int:
    # By default, Clang uses the standard library of the system's GCC, which may be older.
    libgcc = subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True)
    common_flags = ["-std=c++23", "-DHWY_COMPILE_ONLY_STATIC"]
    common_flags.append(f"--gcc-install-dir={Path(libgcc.strip()).parent}")
    units = list_units()

    def check_unit(unit: Path) -> int:
        command = ["clang-tidy-22", "--quiet", str(unit), "--", *common_flags, *units[unit]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
        return result.returncode

    selected = [unit for unit in units if re.search("".join(sys.argv[1:]), str(unit))]
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        return int(any(list(executor.map(check_unit, selected))))


if __name__ == "__main__":
    sys.exit(main())
