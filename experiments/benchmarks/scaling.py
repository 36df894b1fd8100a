#!/usr/bin/env python3
"""Times one fit of configs/best/orbit5k-cech.yaml, from an empty cache to the report.

    experiments/benchmarks/scaling.py 5000:1 5000:4 5000:16 20000:1 20000:16

Each argument is a run, as ITEMS:RANKS. Its time on one core per rank is simulated by
critical_path/run, and divided into phases by the call stack of each collective. With several item
and rank counts, each phase is fitted as a + b n + c n / p seconds for n items on p ranks, and
extrapolated to a million items on 1024 ranks.
"""

import argparse
import bisect
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import h5py
import numpy as np
from scipy.optimize import nnls

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
CLASS_COUNT = 5
# A collective belongs to the first phase that has its function on the call stack.
PHASE_FUNCTIONS = {
    "diagrams": "fill_caches",
    "feature matrix": "append_mass_features",
    "trees": "fit_trees",
    "loading, rules, prediction": "run_tasks",
    "results": "finish_run",
    "report": "run_recording_error",
    "start-up": "",
}


@dataclass
class RunMeasurement:
    item_count: int
    rank_count: int
    seconds: float
    collective_count: int
    peak_bytes: int
    phase_seconds: dict[str, float]


def read_function_symbols(program: Path) -> list[tuple[int, str]]:
    """Returns the address and the name of each function, in order of address."""
    listing = subprocess.check_output(["nm", "--demangle", "--numeric-sort", program], text=True)
    entries = re.findall(r"^([0-9a-f]+) [tTwW] (.*)$", listing, re.MULTILINE)
    return [(int(address, 16), name) for address, name in entries]


def read_phase_seconds(program: Path, profile_directory: Path) -> dict[str, float]:
    """Returns the advance of the simulated clock in each phase, averaged over the ranks."""
    symbols = read_function_symbols(program)
    files = list(profile_directory.iterdir())
    seconds = dict.fromkeys(PHASE_FUNCTIONS, 0.0)
    for line in (line for file in files for line in file.read_text().splitlines()):
        _, clock_seconds, _, *offsets = line.split()
        stack = " ".join(symbols[bisect.bisect(symbols, (int(x), "")) - 1][1] for x in offsets)
        phase = next(phase for phase, function in PHASE_FUNCTIONS.items() if function in stack)
        seconds[phase] += float(clock_seconds) / len(files)
    return seconds if files else {}


def measure_run(program: Path, item_count: int, rank_count: int, is_real: bool) -> RunMeasurement:
    with tempfile.TemporaryDirectory(prefix="ballast-scaling-") as directory_name:
        directory = Path(directory_name)
        (directory / "profile").mkdir()
        simulator = Path(__file__).parent / "critical_path/run"
        command = [
            *(["mpirun", "-n"] if is_real else [simulator]),
            *(rank_count, program, "run", SOURCE_DIRECTORY / "configs/best/orbit5k-cech.yaml"),
            *("--set", f"dataset.per_class={item_count // CLASS_COUNT}"),
            *("--set", "evaluation.repeats=1", "--threads", 1, "--out", directory / "out"),
        ]
        start = time.perf_counter()
        process = subprocess.run(
            [str(argument) for argument in command],
            env=os.environ | {"CRITICAL_PATH_PROFILE": str(directory / "profile")},
            capture_output=True,
            text=True,
            check=False,
        )
        wall_seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise SystemExit(process.stderr)
        summary = re.search(r"critical_path .* seconds=(\S+) .* collectives=(\d+)", process.stderr)
        with h5py.File(directory / "out/results.h5") as results:
            peak_bytes = int(results["run/peak_memory"][:].max())
        return RunMeasurement(
            item_count,
            rank_count,
            float(summary[1]) if summary else wall_seconds,
            int(summary[2]) if summary else 0,
            peak_bytes,
            read_phase_seconds(program, directory / "profile"),
        )


def print_runs(runs: list[RunMeasurement]) -> None:
    serial_seconds = {run.item_count: run.seconds for run in runs if run.rank_count == 1}
    header = ["Items", "Ranks", "Seconds", "Speed-up", "GB per rank", "Collectives"]
    print("|", " | ".join([*header, *PHASE_FUNCTIONS]), "|")
    print("|---" * (len(header) + len(PHASE_FUNCTIONS)) + "|")
    for run in runs:
        baseline = serial_seconds.get(run.item_count)
        cells = [
            *(str(run.item_count), str(run.rank_count), f"{run.seconds:.2f}"),
            f"{baseline / run.seconds:.2f}x" if baseline else "",
            *(f"{run.peak_bytes / 1e9:.2f}", str(run.collective_count)),
            *(f"{seconds:.2f}" for seconds in run.phase_seconds.values()),
        ]
        print("|", " | ".join(cells), "|")


def print_model(runs: list[RunMeasurement]) -> None:
    runs = [run for run in runs if run.phase_seconds]
    terms = np.array([[1, run.item_count, run.item_count / run.rank_count] for run in runs])
    if not runs or np.linalg.matrix_rank(terms) < terms.shape[1]:
        return
    print("\n| Phase | a (s) | b (us) | c (us) | 1,000,000 items on 1024 ranks (s) |")
    print("|---" * 5 + "|")
    for phase in PHASE_FUNCTIONS:
        a, b, c = nnls(terms, np.array([run.phase_seconds[phase] for run in runs]))[0]
        seconds = a + b * 1e6 + c * 1e6 / 1024
        print(f"| {phase} | {a:.2f} | {b * 1e6:.1f} | {c * 1e6:.0f} | {seconds:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", nargs="*", metavar="ITEMS:RANKS")
    parser.add_argument("--build", type=Path, default=SOURCE_DIRECTORY / "build")
    parser.add_argument("--real", action="store_true", help="measure wall time, on idle cores")
    parser.add_argument("--log", type=Path, help="append the runs to this file, and print all")
    options = parser.parse_args()
    runs = []
    for argument in options.runs:
        item_count, rank_count = map(int, argument.split(":"))
        run = measure_run(options.build / "bin/ballast", item_count, rank_count, options.real)
        runs.append(run)
        if options.log:
            with options.log.open("a") as log:
                print(json.dumps(asdict(run)), file=log)
    if options.log:
        runs = [RunMeasurement(**json.loads(line)) for line in options.log.read_text().splitlines()]
    print_runs(runs)
    print_model(runs)


if __name__ == "__main__":
    main()
