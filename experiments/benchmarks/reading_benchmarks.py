"""File readers against pandas' C parser and h5py. Ballast's time also includes building the items."""

import lzma
from functools import partial

import h5py
import numpy as np
import pandas as pd

from benchmark_context import (
    Array,
    Benchmark,
    BenchmarkContext,
    Timing,
    check_close,
    measure_min_time,
)


def benchmark_read_csv(context: BenchmarkContext, digits: int) -> Timing:
    cloud_count, point_count, dimension = 100, 10_000, 7
    values = np.random.default_rng(1).normal(size=(cloud_count * point_count, dimension))
    table = pd.DataFrame(values, columns=[f"marker{i}" for i in range(dimension)])
    types = dict.fromkeys(table.columns, np.float64) | {"id": np.int64, "label": np.int64}
    table.insert(0, "id", np.repeat(np.arange(cloud_count), point_count))
    table.insert(1, "label", table["id"] % 2)
    file = context.directory / "points.csv"
    table.to_csv(file, index=False, float_format=f"%.{digits}g")

    ballast_seconds = context.run("read_csv", 3)
    peer_seconds, parsed = measure_min_time(
        lambda: pd.read_csv(file, engine="c", dtype=types, na_filter=False), 3
    )
    actual = np.concatenate([cloud.points for cloud in context.read_measures("clouds")])
    # pandas' fast parser does not round correctly.
    check_close(actual, parsed.iloc[:, 2:], 1e-14, "coordinates")
    return Timing(ballast_seconds, peer_seconds, "pandas")


def benchmark_read_hdf5(context: BenchmarkContext, chunks: tuple[int, ...] | bool) -> Timing:
    points = np.random.default_rng(1).random((2000, 1000, 2), dtype=np.float32)
    path = context.directory / "points.h5"
    with h5py.File(path, "w") as file:
        file.create_dataset("points", data=points, compression="gzip", chunks=chunks)

    def read_points() -> Array:
        with h5py.File(path) as file:
            return np.asarray(file["points"][:])

    ballast_seconds = context.run("read_hdf5", 5)
    peer_seconds, expected = measure_min_time(read_points, 5)
    actual = [cloud.points for cloud in context.read_measures("clouds")]
    check_close(actual, expected, 0, "coordinates")
    return Timing(ballast_seconds, peer_seconds, "h5py")


def benchmark_read_tu(context: BenchmarkContext) -> Timing:
    directory = context.directory / "graphs"
    directory.mkdir()
    for file in context.get_data_path("graphs/COLLAB").glob("COLLAB_*.txt*"):
        decompress = lzma.decompress if file.suffix == ".xz" else bytes
        (directory / file.name.removesuffix(".xz")).write_bytes(decompress(file.read_bytes()))

    ballast_seconds = context.run("read_tu", 2)
    read = partial(pd.read_csv, engine="c", header=None, dtype=np.int32, na_filter=False)
    files = [directory / f"COLLAB_{part}.txt" for part in ("A", "graph_indicator", "graph_labels")]
    peer_seconds, (edges, graph_indices, _) = measure_min_time(
        lambda: [read(file) for file in files], 2
    )
    edges = edges[edges[0] != edges[1]].drop_duplicates()
    degrees = np.bincount(edges[0] - 1, minlength=len(graph_indices))
    check_close(context.read_doubles("degrees"), degrees, 0, "degrees")
    return Timing(ballast_seconds, peer_seconds, "pandas")


BENCHMARKS = [
    Benchmark(
        "csv_short", "CSV of 10^6 points x 7, 6 digits", 2, partial(benchmark_read_csv, digits=6)
    ),
    Benchmark(
        "csv_long", "CSV of 10^6 points x 7, 17 digits", 2, partial(benchmark_read_csv, digits=17)
    ),
    Benchmark(
        "hdf5",
        "HDF5 of 2000 clouds of 1000 points, gzip, default chunks",
        1,
        partial(benchmark_read_hdf5, chunks=True),
    ),
    Benchmark(
        "hdf5_large_chunks",
        "The same in chunks of 1000 clouds",
        1,
        partial(benchmark_read_hdf5, chunks=(1000, 1000, 2)),
    ),
    Benchmark("tu", "TU files of COLLAB, unpacked", 2, benchmark_read_tu),
]
