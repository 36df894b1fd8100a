#!/usr/bin/env python3
"""Scores the config that `ballast init` prints, beside peer classifiers on the same splits.

Prints a Markdown row for each dataset and method: the score in percent, and the CPU seconds per
split on one core. Ballast's time is that of `ballast run`, from the data files to the report. A
peer's time covers its features, fit and prediction, and excludes imports, compilation and reading.
"""

import argparse
import itertools
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

# NumPy and Numba read these variables on import.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

import numpy as np
import pandas as pd
import yaml
from sklearn.metrics import accuracy_score, f1_score

import ballast
from accuracy_datasets import AccuracyDataset, Options, list_datasets
from accuracy_peers import Peer, list_peers


class Score(NamedTuple):
    method: str
    percent: float
    seconds_per_split: float


def compute_score(predictions: pd.DataFrame, metric: str) -> float:
    """Returns the mean over the repeats of the metric, which is pooled over the folds."""
    scores = [
        accuracy_score(rows.label, rows.prediction)
        if metric == "accuracy"
        else f1_score(rows.label, rows.prediction, average=metric.removeprefix("f1_"))
        for _, rows in predictions.groupby("repeat")
    ]
    return 100 * float(np.mean(scores))


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def make_config(program: Path, path: Path, dataset: AccuracyDataset, max_repeats: int) -> Options:
    config: Options = yaml.safe_load(subprocess.check_output([program, "init", path]))
    config["dataset"] |= dataset.roles
    repeats = min(dataset.evaluation["repeats"], max_repeats)
    return config | {
        "experiment": "classify",
        "evaluation": dataset.evaluation | {"repeats": repeats},
    }


def run_ballast(program: Path, config: Options, metric: str) -> tuple[Score, pd.DataFrame]:
    with tempfile.TemporaryDirectory(prefix="ballast-accuracy-") as directory:
        Path(directory, "config.yaml").write_text(yaml.safe_dump(config))
        start = get_child_cpu_seconds()
        command: list[str | Path] = [program, "run", "config.yaml", "--out", "out", "--threads=1"]
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise SystemExit(result.stderr)
        seconds = get_child_cpu_seconds() - start
        predictions = pd.read_csv(Path(directory, "out/predictions.csv"), dtype={"id": str})
    split_count = predictions.groupby(["repeat", "fold"]).ngroups
    method = f"Ballast {config['model']['type']}"
    return Score(method, compute_score(predictions, metric), seconds / split_count), predictions


def run_peer(peer: Peer, data: Any, splits: pd.DataFrame, metric: str) -> Score:
    """Evaluates `peer` on the test items that the columns repeat, fold and id of `splits` list."""
    labels = data.labels.astype(str)
    if not peer.is_kernel:
        # Compiles the peer's kernels.
        sample = peer.make_features(data.items[:4])
        peer.make_classifier(0).fit(sample, np.arange(4) % 2).predict(sample)
    start = time.process_time()
    features = peer.make_features(data.items)
    frames = []
    for (repeat, _), rows in splits.groupby(["repeat", "fold"]):
        is_test = np.isin(data.ids, rows.id)
        columns = features[:, ~is_test] if peer.is_kernel else features
        classifier = peer.make_classifier(repeat).fit(columns[~is_test], labels[~is_test])
        predicted = classifier.predict(columns[is_test])
        frames.append(
            pd.DataFrame({"repeat": repeat, "label": labels[is_test], "prediction": predicted})
        )
    seconds = time.process_time() - start
    return Score(peer.name, compute_score(pd.concat(frames), metric), seconds / len(frames))


def score_dataset(
    dataset: AccuracyDataset, path: Path, arguments: argparse.Namespace
) -> Iterator[Score]:
    program = arguments.build.resolve() / "bin" / "ballast"
    config = make_config(program, path, dataset, arguments.repeats) | {"seed": arguments.seed}
    for model in arguments.models:
        score, predictions = run_ballast(
            program, config | {"model": {"type": model}}, dataset.metric
        )
        yield score
    if arguments.peer_repeats == 0:
        return
    data = ballast.load_dataset(**config["dataset"])
    splits = predictions[predictions["repeat"] < arguments.peer_repeats]
    for peer in list_peers(data.channels[0].kind):
        yield run_peer(peer, data, splits, dataset.metric)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="datasets or groups, such as ucr; default: all")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    data_directory = os.environ.get("BALLAST_DATA")
    parser.add_argument(
        "--data-dir",
        dest="data_directory",
        type=Path,
        default=data_directory,
        required=data_directory is None,
    )
    parser.add_argument("--models", type=lambda text: text.split(","), default=["ensemble"])
    parser.add_argument("--repeats", type=int, default=10, help="caps each protocol's repeats")
    parser.add_argument("--peer-repeats", type=int, default=10, help="the same for the peers")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def print_row(name: str, score: Score) -> None:
    cells = [name, score.method, f"{score.percent:.1f}", f"{score.seconds_per_split:.2f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    arguments = parse_arguments()
    datasets = [
        dataset
        for dataset in list_datasets(arguments.data_directory)
        if not arguments.names or {dataset.name, dataset.group} & set(arguments.names)
    ]
    known_names = {name for dataset in datasets for name in (dataset.name, dataset.group)}
    if unknown_names := set(arguments.names) - known_names:
        raise SystemExit(f"unknown datasets or groups: {', '.join(sorted(unknown_names))}")
    print("| Dataset | Method | Score | CPU seconds |\n|---|---|--:|--:|")
    for group, members in itertools.groupby(datasets, lambda dataset: dataset.group):
        scores_by_method: dict[str, list[Score]] = {}
        for dataset in members:
            path = arguments.data_directory.resolve() / dataset.path
            # The file may have a compression suffix.
            paths = [path] if path.exists() else sorted(path.parent.glob(f"{path.name}.*"))
            if not paths:
                print(f"| {dataset.name} | skipped: no {dataset.path} | | |")
                continue
            for score in score_dataset(dataset, paths[0], arguments):
                print_row(dataset.name, score)
                scores_by_method.setdefault(score.method, []).append(score)
        for method, scores in scores_by_method.items():
            if len(scores) > 1:
                means = np.mean([score[1:] for score in scores], axis=0)
                print_row(f"**{group}, mean of {len(scores)}**", Score(method, *means))


if __name__ == "__main__":
    main()
