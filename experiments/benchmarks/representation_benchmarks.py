"""Representations, distances and kernels against GUDHI's, on Cech diagrams of about 900 loops.

Times are for one diagram or one pair, and include all preparation on both sides.
"""

from collections.abc import Callable
from functools import partial

import gudhi
import gudhi.hera
import numpy as np
from gudhi import representations as peer
from gudhi.wasserstein import wasserstein_distance
from gudhi.wasserstein.barycenter import lagrangian_barycenter

from benchmark_context import (
    Array,
    Benchmark,
    BenchmarkContext,
    OutputMismatchError,
    Timing,
    check_close,
    make_counting_measure,
    measure_min_time,
)

RANGE_END = 0.08
BANDWIDTH = 0.005
# GUDHI's Gaussian kernels include the normaliser of a one-dimensional density.
KERNEL_NORMALISER = np.sqrt(2 * np.pi) * BANDWIDTH


def write_diagrams(context: BenchmarkContext, count: int, point_count: int = 1000) -> list[Array]:
    random = np.random.default_rng(2)
    diagrams = []
    for _ in range(count):
        tree = gudhi.AlphaComplex(points=random.random((point_count, 2))).create_simplex_tree()
        tree.compute_persistence()
        diagrams.append(np.sqrt(tree.persistence_intervals_in_dimension(1)))
    context.write_measures("diagrams", [make_counting_measure(diagram) for diagram in diagrams])
    return diagrams


def benchmark_image(context: BenchmarkContext) -> Timing:
    diagrams = write_diagrams(context, 40)
    ballast_seconds = context.run("image", 5, end=RANGE_END, bandwidth=BANDWIDTH)
    centres = [RANGE_END / 80, RANGE_END - RANGE_END / 80]  # GUDHI samples at nodes
    method = peer.PersistenceImage(BANDWIDTH, resolution=[40, 40], im_range=centres * 2)
    peer_seconds, images = measure_min_time(lambda: method.fit_transform(diagrams), 3)
    check_close(context.read_doubles("values"), images.ravel(), 1e-12 * images.max(), "images")
    return Timing(ballast_seconds / 40, peer_seconds / 40, "GUDHI")


def benchmark_grid_landscape(context: BenchmarkContext) -> Timing:
    diagrams = write_diagrams(context, 100)
    ballast_seconds = context.run("grid_landscape", 5, end=RANGE_END)
    method = peer.Landscape(5, 100, sample_range=[0, RANGE_END], keep_endpoints=True)
    peer_seconds, curves = measure_min_time(lambda: method.fit_transform(diagrams), 5)
    check_close(context.read_doubles("values"), curves.ravel() / np.sqrt(2), 1e-12, "landscapes")
    return Timing(ballast_seconds / 100, peer_seconds / 100, "GUDHI")


def benchmark_exact_landscape(context: BenchmarkContext, step: int, count: int) -> Timing:
    write_diagrams(context, 40)
    ballast_seconds = context.run("exact_landscape", 3, step=step)
    values = context.read_doubles("values")
    peer_seconds = context.run("peer_landscape", 3, step=step)
    # GUDHI's distances differ from direct quadrature by a few tenths of a per cent.
    check_close(values, context.read_doubles("values"), 0.02 * values.max(), "distances")
    return Timing(ballast_seconds / count, peer_seconds / count, "GUDHI C++")


def benchmark_sliced_wasserstein(context: BenchmarkContext) -> Timing:
    diagrams = write_diagrams(context, 100)
    ballast_seconds = context.run("sliced_wasserstein", 3)
    method = peer.SlicedWassersteinDistance(10)
    peer_seconds, distances = measure_min_time(lambda: method.fit_transform(diagrams), 2)
    # GUDHI omits the last direction, which is added here.
    direction = np.array([np.cos(0.4 * np.pi), np.sin(0.4 * np.pi)])
    points = [diagram @ direction for diagram in diagrams]
    diagonal_projections = [diagram.mean(axis=1) * direction.sum() for diagram in diagrams]
    expected = []
    for i, j in zip(*np.tril_indices(len(diagrams), -1), strict=True):
        differences = np.sort(np.r_[points[i], diagonal_projections[j]]) - np.sort(
            np.r_[points[j], diagonal_projections[i]]
        )
        expected.append((9 * distances[i, j] + np.abs(differences).sum()) / 10)
    check_close(context.read_doubles("values"), expected, 1e-10, "distances")
    return Timing(
        ballast_seconds / len(expected), peer_seconds / len(expected), "GUDHI, 9 directions"
    )


def benchmark_frechet_mean(context: BenchmarkContext) -> Timing:
    diagrams = write_diagrams(context, 10, point_count=300)
    ballast_seconds = context.run("frechet_mean", 3)
    mean = context.read_doubles("values").reshape(-1, 2)
    lagrangian_barycenter([diagram[:5] for diagram in diagrams], init=0)  # imports POT
    peer_seconds, peer_mean = measure_min_time(lambda: lagrangian_barycenter(diagrams, init=0), 1)
    energy, peer_energy = (
        np.mean([wasserstein_distance(x, y, order=2, internal_p=2) ** 2 for y in diagrams])
        for x in (mean, peer_mean)
    )
    if energy > peer_energy:
        raise OutputMismatchError(f"the energy {energy} exceeds GUDHI's {peer_energy}")
    excess = 100 * (peer_energy / energy - 1)
    return Timing(ballast_seconds, peer_seconds, f"GUDHI (energy {excess:.1f}% higher)")


def benchmark_pairs(
    context: BenchmarkContext,
    benchmark_name: str,
    compute_entry: Callable[[Array, Array], float],
    relative_tolerance: float,
    peer_name: str,
) -> Timing:
    diagrams = write_diagrams(context, 6)
    ballast_seconds = context.run(benchmark_name, 3, bandwidth=BANDWIDTH)
    peer_seconds, values = measure_min_time(
        lambda: [compute_entry(a, b) for i, a in enumerate(diagrams) for b in diagrams[:i]], 2
    )
    check_close(context.read_doubles("values"), values, relative_tolerance * max(values), "values")
    return Timing(ballast_seconds / len(values), peer_seconds / len(values), peer_name)


def compute_weighted_gaussian(a: Array, b: Array) -> float:
    kernel = peer.PersistenceWeightedGaussianKernel(BANDWIDTH, lambda point: point[1] - point[0])
    return float(KERNEL_NORMALISER * kernel(a, b))


def compute_scale_space(a: Array, b: Array) -> float:
    return float(KERNEL_NORMALISER * peer.PersistenceScaleSpaceKernel(BANDWIDTH)(a, b))


def make_pair_benchmark(
    benchmark_name: str,
    target_speedup: float,
    compute_entry: Callable[[Array, Array], float],
    relative_tolerance: float,
    peer_name: str,
) -> Benchmark:
    measure = partial(
        benchmark_pairs,
        benchmark_name=benchmark_name,
        compute_entry=compute_entry,
        relative_tolerance=relative_tolerance,
        peer_name=peer_name,
    )
    return Benchmark(benchmark_name, "One pair, among 6 diagrams", target_speedup, measure)


BENCHMARKS = [
    Benchmark("image", "Persistence image, 40 x 40", 40, benchmark_image),
    Benchmark("grid_landscape", "Landscape on a grid, 5 x 100", 10, benchmark_grid_landscape),
    Benchmark(
        "landscape_build",
        "Exact landscape",
        2,
        partial(benchmark_exact_landscape, step=0, count=40),
    ),
    Benchmark(
        "landscape_distance",
        "Its L2 distance",
        2,
        partial(benchmark_exact_landscape, step=1, count=39),
    ),
    Benchmark(
        "landscape_mean", "The mean of 40", 2, partial(benchmark_exact_landscape, step=2, count=1)
    ),
    Benchmark(
        "sliced_wasserstein", "One pair, among 100; 10 directions", 5, benchmark_sliced_wasserstein
    ),
    make_pair_benchmark("weighted_gaussian", 10, compute_weighted_gaussian, 1e-7, "GUDHI"),
    make_pair_benchmark("scale_space", 10, compute_scale_space, 1e-7, "GUDHI"),
    make_pair_benchmark("fisher", 10, peer.PersistenceFisherDistance(BANDWIDTH), 1e-5, "GUDHI"),
    make_pair_benchmark("bottleneck", 1, gudhi.bottleneck_distance, 1e-12, "GUDHI"),
    make_pair_benchmark("wasserstein", 1, gudhi.hera.wasserstein_distance, 0.01, "Hera"),
    Benchmark(
        "frechet_mean", "Frechet mean of 10 diagrams of 270 bars", 10, benchmark_frechet_mean
    ),
]
