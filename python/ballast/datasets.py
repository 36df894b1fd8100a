"""The dataset readers and generators of the command line."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._covariates import parse_covariates
from ._execution import Execution
from ._items import DataOrigin, make_items
from ._labels import ClassEncoding

__all__ = [
    "Dataset",
    "load_dataset",
    "make_classes",
    "make_cube",
    "make_ginibre",
    "make_orbits",
    "make_poisson",
    "make_sphere",
    "make_torus",
]

# The options that give a column of a table or a file list its role.
_ROLE_OPTIONS = (
    "file",
    "id",
    "label",
    "group",
    "split",
    "channel",
    "weight",
    "ignore",
    "columns",
    "covariates",
    "batch",
)


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """The items of a dataset, with their metadata.

    Attributes
    ----------
    items : list
        The argument `X` of any estimator. Each array has the attribute `channel`.
    labels : ndarray or None
        Floats if the labels are measurements, else integers, booleans or strings. The label of an
        unlabelled item is NaN or None.
    groups : ndarray of str or None
        The subject of each item. An item without one gets a group of its own.
    ids : ndarray of str
    split : tuple of ndarray or None
        The indices of the training and of the test items, if the dataset defines them. In
        scikit-learn, pass ``cv=[dataset.split]``.
    channels : list of Channel
        The name, kind, axis names and unit of each of an item's channels.
    config : dict
        The resolved `dataset` section of a config.
    covariates : DataFrame or None
    batches : ndarray of str or None
        The columns that the options `covariates` and `batch` name.
    """

    items: list[Any]
    labels: NDArray[Any] | None
    groups: NDArray[np.str_] | None
    ids: NDArray[np.str_]
    split: tuple[NDArray[np.intp], NDArray[np.intp]] | None
    channels: list[_core.Channel]
    config: dict[str, Any]
    covariates: Any = None
    batches: NDArray[np.str_] | None = None

    def __repr__(self) -> str:
        channels = ", ".join(f"{channel.name} ({channel.kind})" for channel in self.channels)
        fields = [name for name in ("labels", "groups", "split") if getattr(self, name) is not None]
        return f"<Dataset of {len(self.items)} items: {', '.join([channels, *fields])}>"


def _parse_labels(
    labels: Sequence[str], all_labels: Sequence[str], is_numeric: bool
) -> NDArray[Any]:
    """Convert the engine's `labels` to the type that suits `all_labels`. "" is a missing label."""
    if is_numeric:
        return np.array([float(label or "nan") for label in labels])
    encoding = ClassEncoding.from_names(sorted(set(all_labels) - {""}))
    classes, names = encoding.classes, encoding.names
    if "" in all_labels:
        classes, names = np.array([*classes.tolist(), None]), [*names, ""]
    return classes[ClassEncoding(classes, names).find_indices(labels)]


def _resolve_path(path: str | os.PathLike[str]) -> str:
    expanded = os.path.expanduser(path)
    for candidate in (expanded, os.path.join(os.environ.get("BALLAST_DATA", ""), expanded)):
        if expanded and os.path.exists(candidate):
            return candidate
    raise FileNotFoundError(f"{expanded!r} is not in the working directory or in $BALLAST_DATA")


def _list_columns(value: object) -> list[str]:
    """Return the columns that an option names. Column names match in any letter case."""
    return [str(name).lower() for name in np.atleast_1d(np.asarray(value, dtype=object))]


def _infer_config(execution: Execution, path: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the inferred options, except those that conflict with the user's `options`."""
    try:
        config = execution.call(_core.infer_dataset_config, path, options.get("encoding", ""))
    except ValueError as error:
        raise ValueError(
            f"{error}. To read the data without inference, pass `type` and its options"
        ) from None
    used = {
        name for key in _ROLE_OPTIONS if options.get(key) for name in _list_columns(options[key])
    }
    ignored = config.pop("ignore", [])
    for key in _ROLE_OPTIONS:
        if key in config and used.issuperset(_list_columns(config[key])):
            del config[key]
    ignored = [name for name in np.atleast_1d(ignored).tolist() if str(name).lower() not in used]
    return config | {"ignore": ignored} if ignored and "columns" not in options else config


def _make_dataset(execution: Execution, sample: _core.Sample, config: dict[str, Any]) -> Dataset:
    def gather(values: list[str]) -> list[str]:
        return [value for part in execution.gather(values) for value in part]

    labels = groups = split = None
    if any(all_labels := gather(sample.labels)):
        labels = _parse_labels(sample.labels, all_labels, _core.has_continuous_labels(all_labels))
    if any(gather(sample.groups)):
        pairs = zip(sample.groups, sample.ids, strict=True)
        groups = np.array([group or f"(item {item_id})" for group, item_id in pairs], dtype=str)
    if any(gather(sample.splits)):
        splits = np.array(sample.splits, dtype=str)
        split = (np.flatnonzero(splits == "train"), np.flatnonzero(splits == "test"))
    ids = np.array(sample.ids, dtype=str)
    assert sample.origin is not None
    origin = DataOrigin(
        config, sample.origin["input_schema"], sample.channels, sample.origin["is_mass_cytometry"]
    )
    names = list(map(str, config.get("covariates") or ()))
    covariates = parse_covariates(sample.covariates, names) if names else None
    batches = np.array(sample.batches, dtype=str) if any(gather(sample.batches)) else None
    items = make_items(sample, origin=origin)
    return Dataset(items, labels, groups, ids, split, sample.channels, config, covariates, batches)


def load_dataset(
    path: str | os.PathLike[str] | None = None,
    *,
    random_state: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    comm: Any = None,
    **options: Any,
) -> Dataset:
    """Read any dataset that the command line reads.

    Each column that is left out and each imputation gives a warning.

    Parameters
    ----------
    path : str or path-like
        A table, a file list, a directory of class subdirectories, a graph or time-series dataset,
        or an HDF5 or AnnData file. A relative path is searched in the working directory, then in
        ``$BALLAST_DATA``.
    random_state : int, RandomState or None
        The config's `seed`. It affects only generated data.
    n_jobs : int or None
        The number of threads; None uses all cores.
    verbose : int
        If non-zero, print the progress.
    comm : mpi4py communicator or None
        If set, each rank reads and returns its contiguous share of the items.
    **options
        The options of a config's `dataset` section, such as ``label="diagnosis"``. Unless `type`
        is among them, the others are inferred as by ``ballast init``.

    Returns
    -------
    Dataset
    """
    if options.get("mass", "auto") != "auto":
        message = (
            f"the items keep their weights; pass mass={options['mass']!r} to the estimator too"
        )
        warnings.warn(message, stacklevel=2)
    if path is None and "type" not in options:
        raise TypeError("load_dataset() requires `path`, or the `type` of a generator")
    execution = Execution("load_dataset", n_jobs, verbose, comm)
    if path is None:
        source = _core.format_yaml(options, flow=True)
    elif "type" in options:
        source = _core.format_yaml(options | {"path": os.path.expanduser(path)}, flow=True)
    else:
        source = execution.run_locally(lambda: _resolve_path(path))
        if options:
            source = _core.format_yaml(
                _infer_config(execution, source, options) | options, flow=True
            )
    sample = execution.call(_core.load_dataset, source, execution.get_seed(random_state))
    assert sample.origin is not None
    for note in sample.origin["notes"] if comm is None or comm.rank == 0 else ():
        warnings.warn(note, stacklevel=2)
    return _make_dataset(execution, sample, sample.origin["config"])


def _format_generator_docstring(summary: str, options: Sequence[_core._Option]) -> str:
    lines = [f"Generate labelled point clouds. {summary.rstrip('.')}.", ""]
    lines += ["Parameters", "----------"]
    for option in options:
        lines += [f"{option['name']} : {option['type']}", f"    {option['help']}"]
    lines += ["random_state, n_jobs, verbose, comm", "    As in `load_dataset`.", ""]
    lines += ["Returns", "-------", "X : list of ndarray of shape (point_count, dimension)"]
    lines += ["y : ndarray of shape (item_count,)", "    The classes, in contiguous blocks."]
    return "\n".join(lines)


def _make_generator(dataset_type: str) -> Callable[..., tuple[list[Any], NDArray[Any]]]:
    """Return the function for a generated dataset, with the options of its declaration."""
    declaration = next(d for d in _core.get_declarations("dataset") if d["name"] == dataset_type)
    options = [option for option in declaration["options"] if option["name"] != "mass"]
    parameters = [
        inspect.Parameter(option["name"], inspect.Parameter.POSITIONAL_OR_KEYWORD)
        if option["required"]
        else inspect.Parameter(
            option["name"], inspect.Parameter.KEYWORD_ONLY, default=option["default"]
        )
        for option in options
    ]
    shared_parameters = inspect.signature(load_dataset).parameters.values()
    parameters += [p for p in shared_parameters if p.kind is p.KEYWORD_ONLY]
    signature = inspect.Signature(sorted(parameters, key=lambda parameter: parameter.kind))
    name = f"make_{dataset_type}"

    def generate(*args: Any, **kwargs: Any) -> tuple[list[Any], NDArray[Any]]:
        try:
            arguments = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{name}() {error}; it takes {list(signature.parameters)}") from None
        if arguments.get("mass_spread"):
            arguments["mass"] = "count"
        dataset = load_dataset(type=dataset_type, **arguments)
        assert dataset.labels is not None
        return dataset.items, dataset.labels

    generate.__name__ = generate.__qualname__ = name
    generate.__doc__ = _format_generator_docstring(declaration["summary"], options)
    generate.__signature__ = signature  # type: ignore[attr-defined]
    return generate


make_classes = _make_generator("classes")
make_cube = _make_generator("cube")
make_ginibre = _make_generator("ginibre")
make_orbits = _make_generator("orbits")
make_poisson = _make_generator("poisson")
make_sphere = _make_generator("sphere")
make_torus = _make_generator("torus")
