"""The interface to ballast_bench, and helpers that time and check the peer libraries."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Result = TypeVar("Result")


class Measure(NamedTuple):
    points: Array
    weights: Array


class Timing(NamedTuple):
    """CPU seconds on one core."""

    ballast_seconds: float
    peer_seconds: float
    peer_name: str


class MissingDataError(Exception):
    """The benchmark's dataset is missing."""


class OutputMismatchError(Exception):
    """Ballast's output differs from the peer's, so their times are not comparable."""


def make_counting_measure(points: ArrayLike) -> Measure:
    array = np.asarray(points, dtype=np.float64)
    return Measure(array, np.ones(len(array)))


def check_close(actual: ArrayLike, expected: ArrayLike, tolerance: float, description: str) -> None:
    if np.shape(actual) != np.shape(expected) or not np.allclose(
        actual, expected, rtol=0, atol=tolerance
    ):
        raise OutputMismatchError(f"{description} differ")


def measure_min_time(work: Callable[[], Result], repeat_count: int) -> tuple[float, Result]:
    """Returns the minimum CPU time of `repeat_count` calls of `work`, and the last result."""
    min_seconds = float("inf")
    for _ in range(repeat_count):
        start = time.process_time()
        result = work()
        min_seconds = min(min_seconds, time.process_time() - start)
    return min_seconds, result


@dataclass(frozen=True)
class BenchmarkContext:
    """The counterpart of benchmark_context.hpp: arrays are passed as files in `directory`."""

    binary_directory: Path
    data_directory: Path | None
    directory: Path

    def get_data_path(self, name: str) -> Path:
        if self.data_directory is None or not (self.data_directory / name).exists():
            raise MissingDataError(f"requires {name} under --data-dir")
        return self.data_directory / name

    def write(self, name: str, values: ArrayLike) -> None:
        np.asarray(values, dtype=np.float64).tofile(self.directory / name)

    def write_measures(self, name: str, measures: Sequence[Measure]) -> None:
        self.write(f"{name}.shapes", [measure.points.shape for measure in measures])
        self.write(f"{name}.points", np.concatenate([m.points.ravel() for m in measures]))
        self.write(f"{name}.weights", np.concatenate([m.weights for m in measures]))

    def run(self, benchmark_name: str, repeat_count: int, **inputs: ArrayLike) -> float:
        """Runs a benchmark of ballast_bench on the written inputs; returns its minimum time."""
        for name, values in {"repeats": repeat_count, **inputs}.items():
            self.write(name, values)
        subprocess.run(
            [self.binary_directory / "ballast_bench", benchmark_name, self.directory], check=True
        )
        return float(self.read_doubles("seconds")[0])

    def read_doubles(self, name: str) -> Array:
        return np.fromfile(self.directory / name)

    def read_measures(self, name: str) -> list[Measure]:
        shapes = self.read_doubles(f"{name}.shapes").astype(int).reshape(-1, 2)
        points = np.split(self.read_doubles(f"{name}.points"), np.cumsum(shapes.prod(axis=1))[:-1])
        weights = np.split(self.read_doubles(f"{name}.weights"), np.cumsum(shapes[:, 0])[:-1])
        return [Measure(p.reshape(s), w) for p, w, s in zip(points, weights, shapes, strict=True)]


class Benchmark(NamedTuple):
    name: str
    description: str
    target_speedup: float  # the peer's time divided by Ballast's
    measure: Callable[[BenchmarkContext], Timing]
