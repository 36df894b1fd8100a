"""Persistence diagrams against GUDHI, SciPy and the specialised libraries."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import cripser
import geoph
import gudhi
import holos_tda
import numpy as np
import oineus
import pandas as pd
import redzed_tda
import ripser
import scipy.linalg
import scipy.ndimage
import scipy.sparse.csgraph
import scipy.spatial
from gudhi.sklearn import CechPersistence, CubicalPersistence, RipsPersistence
from numpy.typing import NDArray

from benchmark_context import (
    Array,
    Benchmark,
    BenchmarkContext,
    Measure,
    Timing,
    check_close,
    make_counting_measure,
    measure_min_time,
)

Peer = Callable[[], Sequence[Sequence[Array]]]
Edges = NDArray[np.int32]


def check_diagram(actual: Measure, expected: Array, tolerance: float) -> None:
    """Compares births, deaths and lengths in order; the shorter list is padded with empty bars."""
    actual_bars = np.repeat(actual.points, actual.weights.astype(int), axis=0)
    diagrams = [
        bars[np.argsort(bars[:, 0] - bars[:, 1])] for bars in (actual_bars, expected.reshape(-1, 2))
    ]
    lengths = [bars[:, 1] - bars[:, 0] for bars in diagrams]
    size = max(map(len, lengths))
    first, second = (np.pad(values, (0, size - len(values))) for values in lengths)
    check_close(first, second, 2 * tolerance, "bar lengths")
    # Rounding adds and removes bars near the diagonal, so compare up to a gap in the lengths.
    gaps = np.flatnonzero(-np.diff(np.minimum(first, 1e300), append=0) > 4 * tolerance)
    compared_count = gaps[-1] + 1 if len(gaps) else 0
    first, second = (np.sort(bars[:compared_count], axis=0) for bars in diagrams)
    check_close(first, second, tolerance, "bar endpoints")


def compare_with_peers(
    context: BenchmarkContext,
    seconds: float,
    peers: Mapping[str, Peer],
    repeat_count: int,
    tolerance: float = 1e-9,
) -> Timing:
    """Checks the diagrams that Ballast wrote against each peer's; times the fastest peer."""
    times = {}
    for name, peer in peers.items():
        times[name], items = measure_min_time(peer, 1)
        peer_diagrams = [diagram for item in items for diagram in item]
        for actual, expected in zip(context.read_measures("diagrams"), peer_diagrams, strict=True):
            check_diagram(actual, expected, tolerance)
    # Repeats cannot make up for a factor of 3.
    for name in [name for name in times if times[name] < 3 * min(times.values())]:
        if repeat_count > 1:
            times[name] = min(times[name], measure_min_time(peers[name], repeat_count - 1)[0])
    fastest = min(times, key=times.__getitem__)
    return Timing(seconds, times[fastest], fastest)


def generate_uniform(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape)


def generate_noisy_circles(count: int, points: int, dimension: int = 2) -> Array:
    angles = 2 * np.pi * generate_uniform(count, points)
    clouds = np.random.default_rng(2).normal(0, 0.1, (count, points, dimension))
    clouds[..., :2] += np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return clouds


def blur_images(images: Array) -> Array:
    return np.asarray(scipy.ndimage.gaussian_filter(images, 2, axes=range(1, images.ndim)))


def benchmark_cech(context: BenchmarkContext, clouds: Array) -> Timing:
    context.write_measures("clouds", [make_counting_measure(cloud) for cloud in clouds])
    peer = CechPersistence(range(clouds.shape[2]), precision="fast", output_squared_values=False)
    return compare_with_peers(
        context, context.run("cech", 5), {"GUDHI": lambda: peer.fit_transform(clouds)}, 5, 1e-8
    )


def split_by_dimension(rows: Array, dimension_count: int) -> list[Array]:
    """Converts rows of (dimension, birth, death, ...) to one diagram per dimension."""
    return [rows[rows[:, 0] == dimension, 1:3] for dimension in range(dimension_count)]


def compute_holos_diagrams(
    clouds: Array, max_dimension: int, threshold: float, collapse_edges: bool
) -> list[list[Array]]:
    options = {
        "threshold": None if threshold == np.inf else threshold,
        "collapse_edges": collapse_edges,
    }
    results = [holos_tda.rips_points(cloud, max_dimension, **options) for cloud in clouds]
    return [split_by_dimension(np.array(rows), max_dimension + 1) for rows in results]


def compute_geoph_diagrams(cloud: Array) -> list[Array]:
    """Adds the infinite H0 bar, which geoph omits."""
    components, cycles = geoph.ripsPersistenceDiagram2(cloud)
    return [np.array([*components, (0, np.inf)]), np.array(cycles)]


def benchmark_rips(
    context: BenchmarkContext, clouds: Array, max_dimension: int = 1, threshold: float = np.inf
) -> Timing:
    context.write_measures("clouds", [make_counting_measure(cloud) for cloud in clouds])
    seconds = context.run("rips", 5, max_dimension=max_dimension, threshold=threshold)
    peers: dict[str, Peer] = {
        "Ripser": lambda: [
            ripser.ripser(cloud, max_dimension, threshold)["dgms"] for cloud in clouds
        ]
    }
    peers["redzed-tda"] = lambda: [
        redzed_tda.rips(scipy.spatial.distance.pdist(cloud), max_dimension, threshold)
        for cloud in clouds
    ]
    compute_holos = partial(compute_holos_diagrams, clouds, max_dimension, threshold)
    peers["holos-tda"] = partial(compute_holos, False)
    if max_dimension > 1 or threshold < np.inf:  # Otherwise it is many times slower.
        peers["holos-tda with edge collapse"] = partial(compute_holos, True)
    if clouds.shape[2] == 2 and max_dimension == 1 and threshold == np.inf:
        peers["geoph"] = lambda: [compute_geoph_diagrams(cloud) for cloud in clouds]
    for collapses, name in enumerate(["GUDHI", "GUDHI with edge collapse"]):
        peer = RipsPersistence(
            range(max_dimension + 1), threshold, num_collapses=collapses, homology_coeff_field=2
        )
        peers[name] = partial(peer.fit_transform, clouds)
    return compare_with_peers(context, seconds, peers, 5, 1e-6)  # Ripser rounds to floats


def compute_cripser_diagrams(image: Array) -> list[Array]:
    rows = cripser.compute_ph(image, filtration="T", maxdim=image.ndim - 1)
    return split_by_dimension(rows, image.ndim)


def compute_oineus_diagrams(image: Array) -> list[Array]:
    filtration = oineus.cube_filtration(image, values_on="cells")
    decomposition = oineus.Decomposition(filtration, dualize=True)
    decomposition.reduce(oineus.ReductionParams(n_threads=1))
    diagrams = decomposition.diagram(filtration, include_inf_points=True)
    return [diagrams.in_dimension(dimension) for dimension in range(image.ndim)]


def benchmark_cubical(context: BenchmarkContext, images: Array) -> Timing:
    context.write_measures(
        "images", [make_counting_measure(image.reshape(1, -1)) for image in images]
    )
    seconds = context.run("cubical", 5, shape=images.shape[1:])
    peer = CubicalPersistence(list(range(images.ndim - 1)), homology_coeff_field=2)
    peers: dict[str, Peer] = {
        "GUDHI": lambda: peer.fit_transform(images),
        "cripser": lambda: [compute_cripser_diagrams(image) for image in images],
        "oineus": lambda: [compute_oineus_diagrams(image) for image in images],
    }
    return compare_with_peers(context, seconds, peers, 5)


def benchmark_dtm_grid(context: BenchmarkContext) -> Timing:
    clouds, nodes, neighbours = generate_uniform(100, 1000, 2), 48, np.array([5, 30])

    def compute_distances(cloud: Array) -> Array:
        lines = np.linspace(cloud.min(axis=0), cloud.max(axis=0), nodes).T
        grid = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, 2)
        nearest, _ = scipy.spatial.KDTree(cloud).query(grid, neighbours.max())
        return np.asarray(np.sqrt(np.cumsum(nearest**2, axis=1)[:, neighbours - 1] / neighbours).T)

    context.write_measures("clouds", [make_counting_measure(cloud) for cloud in clouds])
    ballast_seconds = context.run("dtm_grid", 3, nodes=nodes, neighbours=neighbours)
    peer_seconds, expected = measure_min_time(
        lambda: [compute_distances(cloud) for cloud in clouds], 3
    )
    check_close(context.read_doubles("values"), np.ravel(expected), 1e-12, "distances")
    return Timing(ballast_seconds, peer_seconds, "SciPy")


def read_graphs(context: BenchmarkContext, name: str) -> list[tuple[int, Edges]]:
    def read_table(part: str) -> Edges:
        file = min(context.get_data_path(f"graphs/{name}").glob(f"{name}_{part}.txt*"))
        return np.asarray(pd.read_csv(file, header=None) - 1, dtype=np.int32)

    graph_indices = read_table("graph_indicator").ravel()
    edges = read_table("A")
    edges = edges[edges[:, 0] < edges[:, 1]]
    edges = edges[np.argsort(edges[:, 0], kind="stable")]
    sizes = np.bincount(graph_indices)
    starts = np.cumsum(sizes) - sizes
    parts = np.split(edges, np.searchsorted(edges[:, 0], starts[1:]))
    return [(int(n), part - start) for n, part, start in zip(sizes, parts, starts, strict=True)]


def compute_extended_diagrams(size: int, edges: Edges, time: float) -> list[Array]:
    adjacency = np.zeros((size, size))
    adjacency[edges[:, 0], edges[:, 1]] = adjacency[edges[:, 1], edges[:, 0]] = 1
    laplacian = scipy.sparse.csgraph.laplacian(adjacency, normed=True)
    values, vectors = scipy.linalg.eigh(laplacian, driver="evd", check_finite=False)
    tree = gudhi.SimplexTree()
    tree.insert_batch(np.arange(size)[None], np.square(vectors) @ np.exp(-time * values))
    tree.insert_batch(edges.T, np.ones(len(edges)))  # above every vertex; replaced below
    tree.extend_filtration()
    # Omits the millions of bars that are due to rounding, which would slow the peer down.
    parts = tree.extended_persistence(homology_coeff_field=2, min_persistence=1e-12)
    return [np.sort(np.reshape([bar for _, bar in part], (-1, 2)), axis=1) for part in parts]


def benchmark_collab(context: BenchmarkContext) -> Timing:
    graphs = read_graphs(context, "COLLAB")
    context.write_measures("edges", [make_counting_measure(edges) for _, edges in graphs])
    seconds = context.run("graph_persistence", 1, sizes=[size for size, _ in graphs], time=10)
    peers = {
        "SciPy and GUDHI": lambda: [compute_extended_diagrams(*graph, time=10) for graph in graphs]
    }
    return compare_with_peers(context, seconds, peers, 1)


BENCHMARKS = [
    Benchmark(
        "cech_plane",
        "Cech, 100 clouds of 1000 points in the plane",
        10,
        lambda context: benchmark_cech(context, generate_uniform(100, 1000, 2)),
    ),
    Benchmark(
        "cech_space",
        "Cech, 30 clouds of 500 points in space",
        6,
        lambda context: benchmark_cech(context, generate_uniform(30, 500, 3)),
    ),
    Benchmark("collab", "Heat kernel and four extended diagrams, all COLLAB", 8, benchmark_collab),
    Benchmark(
        "rips",
        "Rips H0 and H1, 1000 points in a square",
        2,
        lambda context: benchmark_rips(context, generate_uniform(1, 1000, 2)),
    ),
    Benchmark(
        "rips_circle",
        "Rips H0 and H1, 500 points near a circle",
        2,
        lambda context: benchmark_rips(context, generate_noisy_circles(1, 500)),
    ),
    Benchmark(
        "rips_space",
        "Rips H0 and H1, 1000 points in a cube",
        2,
        lambda context: benchmark_rips(context, generate_uniform(1, 1000, 3)),
    ),
    Benchmark(
        "rips_space_circle",
        "Rips H0 and H1, 500 points near a circle in space",
        2,
        lambda context: benchmark_rips(context, generate_noisy_circles(1, 500, 3)),
    ),
    Benchmark(
        "rips_threshold",
        "Rips H0 and H1 up to 0.12, 5000 points in a cube",
        2,
        lambda context: benchmark_rips(context, generate_uniform(1, 5000, 3), threshold=0.12),
    ),
    Benchmark(
        "rips_voids",
        "Rips H0 to H2, 200 points in a cube",
        2,
        lambda context: benchmark_rips(context, generate_uniform(1, 200, 3), max_dimension=2),
    ),
    Benchmark(
        "cubical",
        "Cubical, 20 noise images, 256 x 256",
        2,
        lambda context: benchmark_cubical(context, generate_uniform(20, 256, 256)),
    ),
    Benchmark(
        "cubical_smooth",
        "Cubical, 20 smooth images, 256 x 256",
        2,
        lambda context: benchmark_cubical(context, blur_images(generate_uniform(20, 256, 256))),
    ),
    Benchmark(
        "cubical_volume",
        "Cubical, a smooth volume, 48 x 48 x 48",
        2,
        lambda context: benchmark_cubical(context, blur_images(generate_uniform(1, 48, 48, 48))),
    ),
    Benchmark(
        "dtm_grid",
        "Distance to measure, 100 clouds of 1000 points, 48 x 48, k = 5 and 30",
        1,
        benchmark_dtm_grid,
    ),
]
