"""Reads the output of `ballast run`. Tables are data frames; large parts are read on demand."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._gates import format_gates
from ._items import make_items
from ._persistence import make_estimator
from ._tables import make_region_table
from .datasets import _parse_labels

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Results", "StoredItems", "SuiteResults", "load_results"]

_RESULTS_FILE_NAME = "results.h5"
_SUITE_FILE_NAME = "suite.yaml"
_ITEMS_PER_READ = 1024


def _make_frame(data: Any, **options: Any) -> DataFrame:
    import pandas as pd

    return pd.DataFrame(data, **options)


def _concatenate_frames(frames: Sequence[DataFrame]) -> DataFrame:
    import pandas as pd

    return pd.concat(frames, ignore_index=True)


def _parse_swept_value(text: str) -> Any:
    """Return a number as such. Any other value stays YAML, so that a frame can group by it."""
    try:
        value = _core.parse_yaml(text)
    except ValueError:
        return text
    return value if isinstance(value, int | float) else text


class StoredItems(Sequence[Any]):
    """A list of items that are read from the file when they are accessed.

    The items have the format of a transformer's output, so any estimator accepts the list.

    Attributes
    ----------
    channels : list of Channel
    """

    def __init__(self, group: _core.Hdf5Group) -> None:
        names = group.list_children()
        channels = [group.open_group(name).read_channel(name) for name in names]
        self.channels = channels
        self._groups = [group.open_group(name) for name in names]
        self._count = self._groups[0].read_shape("offsets")[0] - 1

    def _read(self, begin: int, end: int) -> list[Any]:
        values = [group.read_measures(begin, end) for group in self._groups]
        sample = _core.Sample(self.channels, values, first_index=begin, is_transformed=True)
        return make_items(sample)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            if np.ndim(index):
                return [self[position] for position in np.arange(self._count)[index]]
            if not -self._count <= operator.index(index) < self._count:
                raise IndexError(f"item index {index} is out of range for {self._count} items")
            begin = operator.index(index) % self._count
            return self._read(begin, begin + 1)[0]
        indices = range(self._count)[index]
        if indices and indices.step == 1:
            return self._read(indices.start, indices.stop)
        return [self[position] for position in indices]

    def __iter__(self) -> Iterator[Any]:
        for begin in range(0, self._count, _ITEMS_PER_READ):
            yield from self[begin : begin + _ITEMS_PER_READ]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)

    def __repr__(self) -> str:
        names = ", ".join(channel.name for channel in self.channels)
        return f"<StoredItems: {self._count} items with the channels {names}>"


class Results:
    """The results of one run. The file stays open, so a later run does not affect the object.

    A *case* is one combination of the swept values, and a *task* one split of a case.

    Attributes
    ----------
    file : Path
    config : dict
        The resolved config.
    cases : DataFrame
        The swept values of each case.
    summary : DataFrame
        The rows of summary.csv: `case`, the swept keys, `metric`, `mean`, `std` and `runs`.
    scores : DataFrame
        A row for each task: `case`, the swept keys, `task`, `repeat`, `fold` and each metric.
    batch_scores : DataFrame
        With `batch` in the dataset: `case`, `batch`, the count of test `items`, and each metric.
    predictions : DataFrame
        The out-of-fold predictions of `classify` or `regress`: `case`, `repeat`, `fold`, `id`,
        `label`, `prediction`, and `score_<class>`, which is a probability if the model has those.
    """

    def __init__(self, file: str | PathLike[str]) -> None:
        self.file = Path(file).absolute()
        self._root = _core.Hdf5Group.open(file)
        if not self._root.contains("tables/summary"):
            hint = "; read it with load_model" if self._root.contains("model") else ""
            raise ValueError(f"{file}: is not the {_RESULTS_FILE_NAME} of a run{hint}")
        self.config: dict[str, Any] = _core.parse_yaml(str(self._root.read_attributes()["config"]))
        columns = self._root.read_table("tables/summary")
        names = list(columns)
        swept_keys = names[1 : names.index("metric")]
        columns |= {key: list(map(_parse_swept_value, columns[key])) for key in swept_keys}
        self.summary = _make_frame(columns)
        self.cases = self.summary.drop_duplicates("case").set_index("case")[swept_keys]

    @cached_property
    def scores(self) -> DataFrame:
        scores = _make_frame(self._root.read_table("tables/scores"))
        return self.cases.reset_index().merge(scores, on="case")

    @cached_property
    def batch_scores(self) -> DataFrame:
        if not self._root.contains("tables/batches"):
            raise ValueError(f"{self.file}: has no scores by batch; set `batch` in the dataset")
        return _make_frame(self._root.read_table("tables/batches"))

    @cached_property
    def predictions(self) -> DataFrame:
        frames = [frame for case in self.cases.index for frame in self._read_predictions(case)]
        if not frames:
            raise ValueError(f"{self.file}: has no predictions; only classify and regress do")
        return _concatenate_frames(frames)

    def _read_predictions(self, case: int) -> Iterator[DataFrame]:
        group = self._root.open_group(f"cases/{case}")
        if not group.contains("tasks"):
            return
        items = self.load_items(case)
        classes = group.read("classes") if group.contains("classes") else []
        for index in sorted(group.open_group("tasks").list_children(), key=int):
            task = group.open_group(f"tasks/{index}")
            if not task.contains("predictions") or not task.read_shape("predictions")[0]:
                continue
            attributes, predictions = task.read_attributes(), task.read("predictions")
            tested = items.iloc[task.read("test_items")]
            columns: dict[str, Any] = {
                "case": case,
                "repeat": attributes["repeat"],
                "fold": attributes["fold"],
                "id": tested.index,
                "label": tested["label"].to_numpy(),
            }
            columns["prediction"] = (
                _parse_labels(predictions, classes, False) if classes else predictions
            )
            if classes:
                names = [f"score_{name}" for name in classes]
                columns |= zip(names, task.read("scores").T, strict=True)
            yield _make_frame(columns).infer_objects()

    def _open_case(self, case: int) -> _core.Hdf5Group:
        if operator.index(case) not in self.cases.index:
            raise ValueError(f"case must be in [0, {len(self.cases)}), got {case}")
        group = self._root.open_group(f"cases/{case:d}")
        if not group.contains("items"):
            raise ValueError(f"{self.file}: case {case} was not run, as its data was missing")
        return group

    def _open_with(self, case: int, name: str, hint: str) -> _core.Hdf5Group:
        """Return the group of `case`, which must contain a non-empty `name`."""
        group = self._open_case(case)
        if not group.contains(name) or (
            group.is_group(name) and not group.open_group(name).list_children()
        ):
            raise ValueError(f"{self.file}: case {case} has no {name}; {hint}")
        return group

    def load_config(self, case: int = 0) -> dict[str, Any]:
        """Return the resolved config of `case`, with its swept values filled in."""
        return dict(_core.parse_yaml(str(self._open_case(case).read_attributes()["config"])))

    def load_items(self, case: int = 0) -> DataFrame:
        """Return the `label` and `group` of each item, indexed by `id`, in the order of all arrays."""
        items = self._open_case(case).open_group("items")
        labels, experiment = items.read("label"), self.load_config(case)["experiment"]
        is_numeric = experiment == "regress" or (
            experiment != "classify" and _core.has_continuous_labels(labels)
        )
        columns = {
            "id": items.read("id"),
            "label": _parse_labels(labels, labels, is_numeric) if any(labels) else None,
            "group": [group or None for group in items.read("group")],
        }
        return _make_frame(columns).set_index("id")

    def load_diagrams(self, case: int = 0) -> StoredItems:
        """Return each item's diagrams as its filtrations wrote them, by channel name."""
        hint = "they are stored only for a filtration that follows no fitted stage"
        return StoredItems(self._open_with(case, "diagrams", hint).open_group("diagrams"))

    def load_measures(self, case: int = 0) -> StoredItems:
        """Return the pipeline's output for each item, in `experiment: diagrams`."""
        hint = "only `experiment: diagrams` stores them"
        return StoredItems(self._open_with(case, "measures", hint).open_group("measures"))

    def load_model(self, case: int = 0, task: int = 0) -> Any:
        """Return the estimator that one task fitted to its training items."""
        name = f"tasks/{operator.index(task)}/model"
        hint = "the tasks of classify and regress have models, and `scores` lists them"
        tree = self._open_with(case, name, hint).open_group(name).read_tree()
        return make_estimator(_core.FittedModel.from_tree(tree))

    def load_distances(self, case: int = 0, *, gram: bool = False) -> DataFrame:
        """Return the distance matrix or, if `gram` is set, the Gram matrix, labelled by item id."""
        name = "gram" if gram else "distances"
        hint = "`experiment: distances` stores it" + (", if `kernel` is set" if gram else "")
        group = self._open_with(case, name, hint)
        ids = self.load_items(case).index
        if len(group.read_shape(name)) == 1:  # `experiment: stability`
            columns = ["distance"]
        else:
            columns = group.read("against_ids") if group.contains("against_ids") else ids
        return _make_frame(group.read(name), index=ids, columns=columns, copy=False)

    def load_vectors(self, case: int = 0) -> DataFrame:
        """Return the vector of each item, indexed by id, in `experiment: represent`."""
        group = self._open_with(case, "vectors", "only `experiment: represent` stores them")
        return _make_frame(group.read("vectors"), index=self.load_items(case).index, copy=False)

    def load_regions(self, case: int = 0) -> DataFrame:
        """Return the regions of a `region_test`, most significant first, with their p-values.

        The bounds are in the coordinates of the pipeline's output, which `units` names.
        """
        hint = "`experiment: region_test` stores them; for a model, see load_model().regions_"
        task = self._open_with(case, "p_values", hint).open_group("tasks/0")
        regions = task.read_regions()
        p_values, statistics = task.read("p_values"), task.read("statistics")
        order = np.lexsort((-statistics, p_values))
        means = zip(task.read("classes"), task.read("class_means"), strict=True)
        origins = {}
        if task.contains("is_searched"):  # format 1 has no searched regions
            origins["is_searched"] = task.read("is_searched")[order].astype(bool)
            origins["tested_item_count"] = task.read("tested_item_counts")[order]
        return make_region_table(
            [regions[index] for index in order],
            p_value=p_values[order],
            statistic=statistics[order],
            **{f"mean_{label}": row[order] for label, row in means},
            region_index=order,
            **origins,
        )

    def to_gating_ml(self, case: int = 0, top: int | None = None) -> str:
        """Return the first `top` of `load_regions`, by default all, as a Gating-ML document."""
        hint = "`experiment: region_test` stores them; for a model, see load_model().to_gating_ml"
        return format_gates(self._open_with(case, "p_values", hint).read_gates(), top)

    def load_array(self, name: str, case: int = 0, task: int = 0) -> NDArray[Any]:
        """Return any array of a task, such as "null_distribution", "class_means" or "confusion"."""
        path = f"tasks/{operator.index(task)}"
        group = self._open_with(case, path, "`scores` lists the tasks").open_group(path)
        if not group.contains(name) or group.is_group(name):
            names = [child for child in group.list_children() if not group.is_group(child)]
            raise ValueError(f"{self.file}: task {task} has no array {name!r}; it has {names}")
        return np.asarray(group.read(name))

    def __reduce__(self) -> tuple[Any, ...]:
        return Results, (self.file,)

    def __repr__(self) -> str:
        return f"Results of {self.file}\n{self.summary.to_string(index=False, max_rows=40)}"


class SuiteResults(Mapping[str, Results]):
    """The `Results` of the finished members of a suite, by name.

    Attributes
    ----------
    summary, scores : DataFrame
        The tables of all members, with the first column `member`.
    """

    def __init__(self, directory: str | PathLike[str]) -> None:
        self.directory = Path(directory).absolute()
        suite_file = self.directory / _SUITE_FILE_NAME
        suite = _core.parse_yaml(suite_file.read_text(encoding="utf-8"))
        names = suite.get("suite") if isinstance(suite, dict) else None
        if not names:
            raise ValueError(f"{suite_file}: expected a map with the key 'suite'")
        files = {str(name): self.directory / str(name) / _RESULTS_FILE_NAME for name in names}
        self._files = {name: file for name, file in files.items() if file.exists()}
        if not self._files:
            raise FileNotFoundError(f"{directory}: no member of the suite has finished")
        self._members: dict[str, Results] = {}

    def __getitem__(self, name: str) -> Results:
        if name not in self._files:
            raise KeyError(f"{name!r} is not among the finished members {list(self)}")
        if name not in self._members:
            self._members[name] = Results(self._files[name])
        return self._members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def _join_tables(self, table_name: str) -> DataFrame:
        frames = [getattr(self[name], table_name).assign(member=name) for name in self]
        table = _concatenate_frames(frames)
        table.insert(0, "member", table.pop("member"))
        return table

    @cached_property
    def summary(self) -> DataFrame:
        return self._join_tables("summary")

    @cached_property
    def scores(self) -> DataFrame:
        return self._join_tables("scores")

    def __repr__(self) -> str:
        return f"<SuiteResults of {self.directory}: {', '.join(self)}>"


def load_results(path: str | PathLike[str]) -> Any:
    """Open the output of `ballast run`, `submit` or `merge`, of this or any earlier release.

    Parameters
    ----------
    path : str or path-like
        The output directory of a run or a suite, or a run's results.h5.

    Returns
    -------
    Results or SuiteResults
    """
    location = Path(path).expanduser()
    if location.is_file():
        return Results(location)
    if (location / _RESULTS_FILE_NAME).exists():
        return Results(location / _RESULTS_FILE_NAME)
    if (location / "manifest.h5").exists():
        raise FileNotFoundError(
            f"{path}: the run has no {_RESULTS_FILE_NAME} yet; see `ballast status`, and join "
            "shards with `ballast merge`"
        )
    if (location / _SUITE_FILE_NAME).is_file():
        return SuiteResults(location)
    cause = f"has no {_RESULTS_FILE_NAME}" if location.exists() else "no such file or directory"
    raise FileNotFoundError(f"{path}: {cause}; expected the output directory of `ballast run`")
