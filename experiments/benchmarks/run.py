#!/usr/bin/env python3
"""Times Ballast against peer libraries on the same input and one core, and compares the outputs.

Exits with status 1 if any outputs differ. A missed target speedup is only reported, since times
vary by machine.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

# NumPy reads these variables on import.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

from benchmark_context import Benchmark, BenchmarkContext, MissingDataError, OutputMismatchError

# Each of these modules defines a list BENCHMARKS.
BENCHMARK_MODULES = [
    "topology_benchmarks",
    "reading_benchmarks",
    "learning_benchmarks",
    "representation_benchmarks",
]


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1e3 * seconds:.3g} ms"


def run_benchmark(benchmark: Benchmark, context: BenchmarkContext) -> bool:
    """Prints the table row of `benchmark`. Returns False if the outputs differ."""
    outputs_match = True
    try:
        ballast_seconds, peer_seconds, peer_name = benchmark.measure(context)
        speedup = peer_seconds / ballast_seconds
        missed = "" if speedup >= benchmark.target_speedup else ", missed"
        peer_cell = f"{peer_name}, {format_duration(peer_seconds)}"
        cells = f"{format_duration(ballast_seconds)} | {peer_cell} | {speedup:.1f}x{missed}"
    except (MissingDataError, OutputMismatchError) as error:
        outputs_match = isinstance(error, MissingDataError)
        cells = f"{'skipped' if outputs_match else 'FAILED'}: {error} | |"
    print(
        f"| {benchmark.name} | {benchmark.description} | {cells} | {benchmark.target_speedup:g}x |",
        flush=True,
    )
    return outputs_match


def main() -> int:
    benchmarks: dict[str, Benchmark] = {
        benchmark.name: benchmark
        for module_name in BENCHMARK_MODULES
        for benchmark in importlib.import_module(module_name).BENCHMARKS
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "benchmarks",
        nargs="*",
        metavar="BENCHMARK",
        help=f"default: all of {', '.join(benchmarks)}",
    )
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument(
        "--data-dir", dest="data_directory", type=Path, default=os.environ.get("BALLAST_DATA")
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.benchmarks if name not in benchmarks]:
        parser.error(f"unknown benchmark {unknown[0]}; valid: {', '.join(benchmarks)}")
    binary_directory = arguments.build.resolve() / "bin"
    if not (binary_directory / "ballast_bench").exists():
        parser.error(f"no ballast_bench in {binary_directory}; build it, or set --build")

    print("| Benchmark | Workload | Ballast | Peer | Ratio | Target |\n|---|---|---|---|---|---|")
    outputs_match = True
    for name in arguments.benchmarks or benchmarks:
        with tempfile.TemporaryDirectory(prefix="ballast-bench-") as directory:
            outputs_match &= run_benchmark(
                benchmarks[name],
                BenchmarkContext(binary_directory, arguments.data_directory, Path(directory)),
            )
    return 0 if outputs_match else 1


if __name__ == "__main__":
    sys.exit(main())
