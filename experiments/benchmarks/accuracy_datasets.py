"""The public datasets of accuracy.py, with their column roles and evaluation protocols."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Options = dict[str, Any]

GIVEN_SPLIT: Options = {"type": "given_split", "repeats": 5}
FIVE_FOLDS: Options = {"type": "cross_validation", "folds": 5, "repeats": 3}
TEN_FOLDS: Options = {"type": "cross_validation", "folds": 10, "repeats": 10}
HALVES: Options = {"type": "holdout", "test_fraction": 0.5, "repeats": 10}


@dataclass(frozen=True)
class AccuracyDataset:
    name: str
    group: str  # the datasets of a group are averaged
    path: str  # relative to the data directory
    evaluation: Options
    roles: Options = field(default_factory=dict)  # added to the dataset that `init` infers
    metric: str = "accuracy"


def _list_directories(
    parent: str, group: str, evaluation: Options, names: str
) -> list[AccuracyDataset]:
    return [AccuracyDataset(name, group, f"{parent}/{name}", evaluation) for name in names.split()]


def _list_bags(group: str, names: str) -> list[AccuracyDataset]:
    musk_files = {"Musk1": "clean1.data", "Musk2": "clean2.data"}
    files = {name: musk_files.get(name, f"{name.lower()}.csv") for name in names.split()}
    return [
        AccuracyDataset(name, group, f"bags/{name}/{files[name]}", FIVE_FOLDS) for name in files
    ]


_NAMED_DATASETS = [
    *_list_directories(
        "timeseries",
        "uea",
        GIVEN_SPLIT,
        "ArticularyWordRecognition BasicMotions ERing Epilepsy Handwriting LSST Libras PenDigits"
        " RacketSports SelfRegulationSCP1",
    ),
    *_list_directories(
        "graphs", "graphs", FIVE_FOLDS, "DD Letter-high MSRC_21 Mutagenicity SYNTHETICnew"
    ),
    *_list_directories(
        "graphs",
        "paper-graphs",
        TEN_FOLDS,
        "MUTAG DHFR PROTEINS COX2 IMDB-BINARY IMDB-MULTI COLLAB",
    ),
    *_list_bags("bags", "Musk1 Musk2 Elephant Fox Tiger"),
    *_list_bags("other-bags", "Newsgroups1 BrownCreeper"),
    AccuracyDataset(
        "aml-tube4", "aml", "cytometry/aml-tube4/files.csv", HALVES, {"split": None}, "f1_weighted"
    ),
    AccuracyDataset("aml-20", "cytometry", "cytometry/aml-20/fcs_info.csv", FIVE_FOLDS),
    AccuracyDataset("bcr-xl", "cytometry", "cytometry/bcr-xl/files.csv", FIVE_FOLDS),
    AccuracyDataset("crohn", "cytometry", "cytometry/crohn/files.csv", FIVE_FOLDS),
    AccuracyDataset("shrec14", "diagrams", "diagrams/shrec14/t06.csv", FIVE_FOLDS),
    AccuracyDataset("outex10", "textures", "images/outex10/files.csv", FIVE_FOLDS),
    AccuracyDataset("fashion-mnist", "pictures", "images/fashion-mnist-10k/fashion.h5", FIVE_FOLDS),
    AccuracyDataset(
        "scop40mini",
        "proteins",
        "clouds/scop40mini/scop40mini.csv",
        FIVE_FOLDS,
        {"where": {"label": ["a", "b"]}},
    ),
]


def list_datasets(data_directory: Path) -> Iterator[AccuracyDataset]:
    """Yields the named datasets, and any other directory under ucr/, timeseries/ or graphs/."""
    named_paths = {dataset.path for dataset in _NAMED_DATASETS}

    def scan(parent: str, group: str, evaluation: Options) -> Iterator[AccuracyDataset]:
        for directory in sorted(data_directory.glob(f"{parent}/*/")):
            if (path := f"{parent}/{directory.name}") not in named_paths:
                yield AccuracyDataset(directory.name, group, path, evaluation)

    yield from scan("ucr", "ucr", GIVEN_SPLIT)
    yield from _NAMED_DATASETS
    yield from scan("timeseries", "other-series", GIVEN_SPLIT)
    yield from scan("graphs", "other-graphs", FIVE_FOLDS)
