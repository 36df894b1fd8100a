"""Learners and end-to-end runs against NumPy, LightGBM, XGBoost, GUDHI and scikit-learn."""

import lzma
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import lightgbm
import numpy as np
import xgboost
from gudhi.representations import Atol
from gudhi.sklearn import CechPersistence
from scipy.spatial.distance import cdist
from sklearn.cluster import MiniBatchKMeans
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

from benchmark_context import (
    Array,
    Benchmark,
    BenchmarkContext,
    Timing,
    check_close,
    make_counting_measure,
    measure_min_time,
)

CONFIG_DIRECTORY = Path(__file__).parents[2] / "configs"


def compute_ball_masses(clouds: Array, centres: Array, radii: Array) -> Array:
    """Processes one cloud at a time, so that its distances stay in the CPU cache."""
    bounds = np.square(radii)[:, None]
    rows = []
    for cloud in clouds:
        inside = cdist(centres, cloud, "sqeuclidean")[:, None, :] <= bounds
        rows.append(inside.view(np.uint8).sum(axis=2, dtype=np.uint16).ravel())
    return np.array(rows)


def count_min_errors(masses: Array, labels: Array) -> int:
    """Returns the minimum error count of a stump over all columns, thresholds and signs."""
    order = np.argsort(masses, axis=0, kind="stable")
    margins = np.abs(labels.sum() - 2 * np.cumsum(labels[order], axis=0))
    is_split_point = np.diff(np.take_along_axis(masses, order, axis=0), axis=0, append=-1) != 0
    return int(len(labels) - margins[is_split_point].max()) // 2


def benchmark_weak_learner(context: BenchmarkContext, listed: bool) -> Timing:
    random = np.random.default_rng(1)
    labels = np.resize([1.0, -1.0], 500)
    clouds = random.random((500, 2000, 2)) ** (1 + 0.01 * labels[:, None, None])
    centres, radii = random.random((20, 2)), np.linspace(0.05, 0.5, 10)
    context.write_measures("measures", [make_counting_measure(cloud) for cloud in clouds])
    seconds = context.run(
        "weak_learner", 20, centres=centres, radii=radii, labels=labels, listed=listed
    )
    radii = context.read_doubles("radii")
    peer_seconds, error_count = measure_min_time(
        lambda: count_min_errors(compute_ball_masses(clouds, centres, radii), labels), 5
    )
    column, threshold, sign = context.read_doubles("rule")
    above = compute_ball_masses(clouds, centres, radii)[:, int(column)] > threshold
    check_close(
        np.sum(np.where(above, sign, -sign) != labels), error_count, 0, "minimum error counts"
    )
    return Timing(seconds, peer_seconds, "NumPy and SciPy")


def run_one_split(context: BenchmarkContext, config: str) -> tuple[float, float]:
    """Returns the wall-clock seconds of a run from an empty cache, and its accuracy."""
    output_directory = context.directory / "out"
    arguments = [
        "run",
        str(CONFIG_DIRECTORY / config),
        "--set",
        "evaluation.repeats=1",
        "--out",
        str(output_directory),
    ]
    start = time.perf_counter()
    subprocess.run(
        [context.binary_directory / "ballast", *arguments], check=True, capture_output=True
    )
    seconds = time.perf_counter() - start
    with h5py.File(output_directory / "results.h5") as results:
        return seconds, float(results["tables/scores"]["accuracy"][0])


def generate_orbits() -> tuple[Array, Array]:
    rates = np.repeat([2.5, 3.5, 4.0, 4.1, 4.3], 1000)
    x, y = np.random.default_rng(1).random((2, len(rates)))
    steps = []
    for _ in range(1000):
        steps.append((x, y))
        x = (x + rates * y * (1 - y)) % 1
        y = (y + rates * x * (1 - x)) % 1
    return np.ascontiguousarray(np.transpose(steps, (2, 0, 1))), rates


def compute_gudhi_diagrams(clouds: Array) -> list[list[Array]]:
    cech = CechPersistence([0, 1], precision="fast", output_squared_values=False)
    return list(cech.fit_transform(clouds))


def evaluate_atol_forest() -> float:
    clouds, rates = generate_orbits()
    diagrams = [
        np.vstack([h0[np.isfinite(h0[:, 1])], h1]) for h0, h1 in compute_gudhi_diagrams(clouds)
    ]
    labels = rates.astype(str)
    train, test, train_labels, test_labels = train_test_split(
        diagrams, labels, test_size=0.3, stratify=labels, random_state=1
    )
    atol = Atol(MiniBatchKMeans(40, random_state=1)).fit(train[:500])
    forest = RandomForestClassifier(random_state=1).fit(atol.transform(train), train_labels)
    return float(forest.score(atol.transform(test), test_labels))


def benchmark_orbit5k(context: BenchmarkContext) -> Timing:
    seconds, accuracy = run_one_split(context, "paper/orbit5k.yaml")
    peer_seconds, peer_accuracy = measure_min_time(evaluate_atol_forest, 1)
    name = f"GUDHI, ATOL and a forest ({peer_accuracy:.1%} against {accuracy:.1%})"
    return Timing(seconds, peer_seconds, name)


def benchmark_orbit5k_trees(context: BenchmarkContext) -> Timing:
    seconds, accuracy = run_one_split(context, "best/orbit5k-cech.yaml")
    clouds, _ = generate_orbits()
    peer_seconds, _ = measure_min_time(lambda: compute_gudhi_diagrams(clouds), 1)
    return Timing(seconds, peer_seconds, f"GUDHI's diagrams alone (Ballast scores {accuracy:.1%})")


def count_points_in_boxes(clouds: Array, box_count: int) -> Array:
    """Returns each cloud's point count in `box_count` random boxes of a 40 x 40 grid."""
    sums = np.zeros((len(clouds), 41, 41))
    for table, cloud in zip(sums, clouds, strict=True):
        counts = np.histogram2d(cloud[:, 0], cloud[:, 1], bins=40, range=[[0, 1], [0, 1]])[0]
        table[1:, 1:] = counts.cumsum(axis=0).cumsum(axis=1)
    (x0, x1), (y0, y1) = np.sort(
        np.random.default_rng(2).integers(41, size=(2, 2, box_count)), axis=1
    )
    return np.asarray(sums[:, x1, y1] - sums[:, x0, y1] - sums[:, x1, y0] + sums[:, x0, y0])


def train_lightgbm(table: Array, labels: Array, round_count: int, bin_count: int) -> Any:
    """Trains with Ballast's defaults, and returns the function that predicts probabilities."""
    parameters = {
        "objective": "multiclass",
        "num_class": 5,
        "max_depth": 4,
        "num_leaves": 16,
        "learning_rate": 0.06,
        "feature_fraction": 0.1,
        "bagging_fraction": 0.7,
        "bagging_freq": 1,
        "lambda_l2": 1,
        "min_sum_hessian_in_leaf": 0.1,
        "min_data_in_leaf": 1,
        "max_bin": bin_count,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    return lightgbm.train(parameters, lightgbm.Dataset(table, labels), round_count).predict


def train_xgboost(table: Array, labels: Array, round_count: int, bin_count: int) -> Any:
    """Trains with Ballast's defaults, and returns the function that predicts probabilities."""
    parameters = {
        "objective": "multi:softprob",
        "num_class": 5,
        "tree_method": "hist",
        "max_depth": 4,
        "eta": 0.06,
        "colsample_bytree": 0.1,
        "subsample": 0.7,
        "lambda": 1,
        "min_child_weight": 0.1,
        "max_bin": bin_count,
        "nthread": 1,
    }
    matrix = xgboost.QuantileDMatrix(table, labels, max_bin=bin_count, nthread=1)
    return xgboost.train(parameters, matrix, round_count).inplace_predict


def benchmark_boosted_trees(context: BenchmarkContext) -> Timing:
    clouds, rates = generate_orbits()
    classes = np.unique(rates, return_inverse=True)[1]
    table = count_points_in_boxes(clouds, 2000).astype(np.float32)
    train, test, train_labels, test_labels = train_test_split(
        table, classes, test_size=0.3, stratify=classes, random_state=1
    )
    rounds, bins = 300, 64
    seconds = context.run(
        "boosted_trees",
        1,
        train=train,
        test=test,
        targets=train_labels,
        rounds=rounds,
        thresholds=bins - 1,
    )
    accuracy = np.mean(context.read_doubles("predictions") == test_labels)
    timings = []
    for name, train_peer in (("LightGBM", train_lightgbm), ("XGBoost", train_xgboost)):
        peer_seconds, predict = measure_min_time(
            partial(train_peer, train, train_labels, rounds, bins), 1
        )
        peer_accuracy = np.mean(np.argmax(predict(test), axis=1) == test_labels)
        check_close(min(accuracy, peer_accuracy), peer_accuracy, 0.01, "accuracies")
        timings.append((peer_seconds, name, peer_accuracy))
    (peer_seconds, name, peer_accuracy), (slower_seconds, slower_name, slower_accuracy) = sorted(
        timings
    )
    slower = f"{slower_name} {slower_accuracy:.1%} in {slower_seconds:.1f} s"
    return Timing(
        seconds, peer_seconds, f"{name} ({peer_accuracy:.1%} against {accuracy:.1%}; {slower})"
    )


def read_series(context: BenchmarkContext, name: str) -> tuple[Array, list[str]]:
    """Returns the series of a .ts file, as items x dimensions x times, and their labels."""
    file = next(context.get_data_path("timeseries/LSST").glob(f"{name}.ts*"))
    decompress = lzma.decompress if file.suffix == ".xz" else bytes
    rows = [
        line.split(":") for line in decompress(file.read_bytes()).decode().split("@data")[1].split()
    ]
    values = [[dimension.split(",") for dimension in row[:-1]] for row in rows]
    return np.array(values, dtype=np.float64), [row[-1] for row in rows]


def compute_excess_masses(series: Array, reference: Array, region_count: int) -> Array:
    """Returns the mass above a threshold in random windows, weighted by the excess over it."""
    random = np.random.default_rng(3)
    columns = []
    for _ in range(region_count):
        dimension, item = random.integers(series.shape[1]), random.integers(len(reference))
        begin, end = np.sort(random.choice(series.shape[2] + 1, 2, replace=False))
        threshold = reference[item, dimension, random.integers(begin, end)]
        excess = random.choice([-1, 1]) * (series[:, dimension, begin:end] - threshold)
        columns.append(np.maximum(excess, 0).sum(axis=1))
    return np.transpose(columns)


def benchmark_forest(context: BenchmarkContext) -> Timing:
    train_series, train_labels = read_series(context, "LSST_TRAIN")
    test_series, test_labels = read_series(context, "LSST_TEST")
    classes = np.unique(train_labels + test_labels, return_inverse=True)[1]
    train_classes, test_classes = np.split(classes, [len(train_labels)])
    train, test = (
        compute_excess_masses(series, train_series, 4000).astype(np.float32)
        for series in (train_series, test_series)
    )
    tree_count = 400
    seconds = context.run(
        "forest", 1, train=train, test=test, targets=train_classes, rounds=tree_count, thresholds=63
    )
    # The default of scikit-learn tries half as many columns per node as Ballast's.
    peer_seconds, model = measure_min_time(
        lambda: ExtraTreesClassifier(tree_count, random_state=1).fit(train, train_classes), 1
    )
    accuracy = np.mean(context.read_doubles("predictions") == test_classes)
    peer_accuracy = model.score(test, test_classes)
    check_close(min(accuracy, peer_accuracy), peer_accuracy, 0.01, "accuracies")
    name = f"scikit-learn's extra trees ({peer_accuracy:.1%} against {accuracy:.1%})"
    return Timing(seconds, peer_seconds, name)


BENCHMARKS = [
    Benchmark(
        "weak_learner",
        "500 measures of 2000 points, 20 centres, 10 radii",
        25,
        partial(benchmark_weak_learner, listed=False),
    ),
    Benchmark(
        "listed_radii",
        "The same with radii listed in the config",
        25,
        partial(benchmark_weak_learner, listed=True),
    ),
    Benchmark("orbit5k", "Orbit5K end to end, one split", 5, benchmark_orbit5k),
    Benchmark("boosted_trees", "1500 trees on a table of 3500 x 2000", 5, benchmark_boosted_trees),
    Benchmark("forest", "400 trees on LSST, 2459 x 4000, 14 classes", 3, benchmark_forest),
    Benchmark("orbit5k_trees", "One split with best/orbit5k-cech", 2, benchmark_orbit5k_trees),
]
