#!/usr/bin/env python3
"""Times the same work through the Python package and through C++, on one thread.

Exits with status 1 if any outputs differ. A missed target is only reported, since times vary by
machine. It requires `import ballast` to work, and the programs ballast and ballast_bench.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

# NumPy and Ballast read these variables.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np
from sklearn.pipeline import make_pipeline

import ballast
from benchmark_context import (
    BenchmarkContext,
    OutputMismatchError,
    check_close,
    make_counting_measure,
    measure_min_time,
)

MAX_RATIO = 1.1
MAX_IMPORT_SECONDS = 0.1
MAX_PREDICTION_SECONDS = 0.002
ROUND_COUNT = 5  # the two sides alternate, as the speed of a shared machine drifts
ORBITS = {"per_class": 100, "points": 1000}


class Comparison(NamedTuple):
    """CPU seconds. Without `max_excess_seconds`, the target is MAX_RATIO."""

    python_seconds: float
    baseline_seconds: float
    baseline_name: str
    max_excess_seconds: float | None = None


def measure_process_time(command: list[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_diagrams(
    cloud_count: int, point_count: int, repeat_count: int, context: BenchmarkContext
) -> Comparison:
    """The baseline is the bare algorithm, without input validation or a pipeline."""
    clouds = list(np.random.default_rng(1).random((cloud_count, point_count, 2)))
    context.write_measures("clouds", list(map(make_counting_measure, clouds)))
    cech = ballast.Cech().fit(clouds[:1])
    seconds = baseline_seconds = float("inf")
    for _ in range(ROUND_COUNT):
        baseline_seconds = min(baseline_seconds, context.run("cech", repeat_count))
        round_seconds, diagrams = measure_min_time(lambda: cech.transform(clouds), repeat_count)
        seconds = min(seconds, round_seconds)
    counts = context.read_doubles("diagrams.weights").astype(int)
    expected = np.repeat(context.read_doubles("diagrams.points").reshape(-1, 2), counts, axis=0)
    check_close(np.concatenate([d for item in diagrams for d in item]), expected, 0, "diagrams")
    return Comparison(seconds, baseline_seconds, "compute_cech_diagrams")


def make_model(uses_sklearn_pipeline: bool) -> Any:
    stages = [ballast.Cech(), ballast.BirthPersistence()]
    if uses_sklearn_pipeline:
        return make_pipeline(*stages, ballast.TreesClassifier())
    return ballast.TreesClassifier(pipeline=stages)


def compare_fit(uses_sklearn_pipeline: bool, context: BenchmarkContext) -> Comparison:
    """Both sides generate the clouds, compute their diagrams, fit the model and save it."""
    model = make_model(uses_sklearn_pipeline)
    config_file = context.directory / "config.yaml"
    config_file.write_text(ballast.to_config(model, {"type": "orbits", **ORBITS}))
    program = context.binary_directory / "ballast"
    baseline_seconds = min(
        measure_process_time([program, "train", config_file, "--out", directory / "fitted"])
        for directory in (context.directory / "a", context.directory / "b")  # each has its cache
    )

    def fit_and_save() -> None:
        model.fit(*ballast.datasets.make_orbits(**ORBITS))
        ballast.save_model(model, context.directory / "model.h5")

    seconds, _ = measure_min_time(fit_and_save, 2)
    clouds, _ = ballast.datasets.make_orbits(per_class=4, random_state=2)
    expected = ballast.load_model(context.directory / "a" / "fitted").predict_proba(clouds)
    check_close(model.predict_proba(clouds), expected, 0, "probabilities")
    return Comparison(seconds, baseline_seconds, "ballast train")


def compare_prediction(uses_sklearn_pipeline: bool, context: BenchmarkContext) -> Comparison:
    clouds, y = ballast.datasets.make_orbits(**ORBITS)
    model = make_model(uses_sklearn_pipeline).fit(clouds, y)
    context.write_measures("clouds", [make_counting_measure(clouds[0])])
    seconds, _ = measure_min_time(lambda: model.predict(clouds[:1]), 200)
    return Comparison(seconds, context.run("cech", 200), "its diagrams", MAX_PREDICTION_SECONDS)


def compare_import(_context: BenchmarkContext) -> Comparison:
    script = (
        "from time import process_time as clock; start = clock(); import numpy, sklearn.base; "
        "middle = clock(); import ballast; print(middle - start, clock() - middle)"
    )
    outputs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(5)]
    baseline, excess = np.min([list(map(float, output.split())) for output in outputs], axis=0)
    return Comparison(baseline + excess, baseline, "NumPy and scikit-learn", MAX_IMPORT_SECONDS)


BENCHMARKS: dict[str, tuple[str, Callable[[BenchmarkContext], Comparison]]] = {
    "cech_tiny": ("Cech, one cloud of 100 points", partial(compare_diagrams, 1, 100, 500)),
    "cech_one": ("Cech, one cloud of 1000 points", partial(compare_diagrams, 1, 1000, 200)),
    "cech_plane": ("Cech, 100 clouds of 1000 points", partial(compare_diagrams, 100, 1000, 2)),
    "cech_many": ("Cech, 100,000 clouds of 30 points", partial(compare_diagrams, 100_000, 30, 1)),
    "fit": ("Trees on 500 orbits, with `pipeline=`", partial(compare_fit, False)),
    "fit_steps": ("The same with `make_pipeline`", partial(compare_fit, True)),
    "predict": ("Predicting one orbit, with `pipeline=`", partial(compare_prediction, False)),
    "predict_steps": ("The same with `make_pipeline`", partial(compare_prediction, True)),
    "import": ("`import ballast`", compare_import),
}


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1e3 * seconds:.3g} ms"


def format_comparison(comparison: Comparison) -> str:
    seconds, baseline_seconds, baseline_name, max_excess_seconds = comparison
    if max_excess_seconds is None:
        is_met = seconds <= MAX_RATIO * baseline_seconds
        overhead, target = f"{seconds / baseline_seconds - 1:+.0%}", f"{MAX_RATIO - 1:.0%}"
    else:
        is_met = seconds - baseline_seconds <= max_excess_seconds
        overhead, target = map(format_duration, (seconds - baseline_seconds, max_excess_seconds))
    baseline = f"{baseline_name}, {format_duration(baseline_seconds)}"
    missed = "" if is_met else ", missed"
    return f"{format_duration(seconds)} | {baseline} | {overhead}{missed} | {target}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join(BENCHMARKS)
    parser.add_argument("benchmarks", nargs="*", metavar="BENCHMARK", help=f"default: {names}")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.benchmarks if name not in BENCHMARKS]:
        parser.error(f"unknown benchmark {unknown[0]}; valid: {names}")
    binary_directory = arguments.build.resolve() / "bin"
    if not (binary_directory / "ballast_bench").exists():
        parser.error(f"no ballast_bench in {binary_directory}; build it, or set --build")

    print("| Benchmark | Workload | Python | Baseline | Overhead | Target |\n" + "|---" * 6 + "|")
    outputs_match = True
    for name in arguments.benchmarks or BENCHMARKS:
        description, compare = BENCHMARKS[name]
        with tempfile.TemporaryDirectory(prefix="ballast-bench-") as directory:
            try:
                context = BenchmarkContext(binary_directory, None, Path(directory))
                cells = format_comparison(compare(context))
            except OutputMismatchError as error:
                outputs_match, cells = False, f"FAILED: {error} | | |"
        print(f"| {name} | {description} | {cells} |", flush=True)
    return 0 if outputs_match else 1


if __name__ == "__main__":
    sys.exit(main())
