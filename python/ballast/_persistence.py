"""Moves models between Python and the command line: model files and configs."""

# ruff: noqa: TRY004 (any invalid input raises ValueError)

from __future__ import annotations

from os import PathLike, fspath
from pathlib import Path
from typing import Any

from . import _core, _generated
from ._base import Estimator
from ._execution import get_seed
from ._items import StageHistory
from ._labels import ClassEncoding
from ._layout import Layout
from ._models import METADATA_GROUP, Classifier, Model, Regressor
from ._options import is_auto_pipeline, omit_defaults, to_config_value, translate_key_paths
from ._transformers import DistanceTransformer, StageTransformer, VectorTransformer
from ._unsupervised import UnsupervisedEstimator


def _list_steps(estimator: Any) -> list[Any]:
    """Return the estimators of a nested Pipeline, or of the best one of a fitted search."""
    if hasattr(estimator, "best_estimator_"):
        return _list_steps(estimator.best_estimator_)
    if estimator is None or isinstance(estimator, str):  # "passthrough"
        return []
    if isinstance(estimator, Estimator) or not hasattr(estimator, "steps"):
        return [estimator]
    return [leaf for _, step in estimator.steps for leaf in _list_steps(step)]


def _split_steps(estimator: Any) -> tuple[list[StageTransformer], Any]:
    """Return the leading stages and the last step of `estimator`."""
    steps = _list_steps(estimator)
    if not steps:
        raise ValueError(f"expected an estimator or a Pipeline, got {estimator!r}")
    for step in steps[:-1]:
        if not isinstance(step, StageTransformer):
            raise ValueError(
                f"the step {type(step).__name__} is not a stage of Ballast, so the engine cannot "
                "run this pipeline. A representation is passed to a model as `representation`"
            )
    return steps[:-1], steps[-1]


def _check_chain(stages: list[StageTransformer], model: Model | VectorTransformer) -> None:
    for step in (*stages, model):
        step._check_is_fitted()
    history = stages[-1]._history
    if model._input_history != history or any(
        stage._history != StageHistory(history.transformers[: index + 1])
        for index, stage in enumerate(stages)
    ):
        raise ValueError(
            "each step must have been fitted to the output of the previous one, and the first to "
            "raw items; call the Pipeline's `fit`"
        )


def _save_representation(
    stages: list[StageTransformer], last: VectorTransformer, file: str | PathLike[str]
) -> None:
    last._check_is_fitted()
    transformer = last._transformer
    if stages:
        _check_chain(stages, last)
        transformer = transformer.prepend_stages(list(stages[-1]._history.transformers))
    (transformer if last._origin is None else last._origin.apply(transformer)).save(file)


def _load_representation(file: Path, case: int) -> Any:
    transformer = _core.FittedTransformer.load(file, case)
    config = _core.parse_yaml(str(transformer.to_tree()["attributes"]["config"]))
    if config["representation"] is None:
        raise ValueError(f"{file}: has only stages, and no representation")
    estimator = _generated.Vectoriser(
        representation=omit_defaults("representation", config["representation"]),
        pipeline=[omit_defaults("stage", stage) for stage in config["pipeline"]] or None,
        mass=config["dataset"]["mass"],
        random_state=config["seed"],
    )
    estimator._transformer = transformer
    estimator._input_history = estimator._origin = None
    estimator._set_layout(Layout(transformer.input_channels))
    return estimator


def save_model(estimator: Any, file: str | PathLike[str]) -> None:
    """Write one model file, for `load_model`, `ballast predict` and `ballast explain`.

    If the last step is a representation with vectors, the file is for `load_model` and
    `ballast transform`.

    Parameters
    ----------
    estimator : estimator
        A fitted classifier, regressor or representation, a scikit-learn Pipeline of stages that
        ends with one, or a fitted search such as GridSearchCV over either. The file's model reads
        the same items.
    file : str or path
    """
    stages, model = _split_steps(estimator)
    if isinstance(model, VectorTransformer):
        _save_representation(stages, model, file)
        return
    if not isinstance(model, Model):
        raise ValueError(
            "expected a classifier or regressor of Ballast, or a representation with vectors, got "
            f"{type(model).__name__}"
        )
    if not stages:
        model.save(file)
        return
    _check_chain(stages, model)
    if model._joined_model is None:
        raise ValueError(f"the steps cannot be saved as one model: {model._join_error}")
    model._write_model(model._joined_model, file)


def make_estimator(model: _core.FittedModel, encoding: ClassEncoding | None = None) -> Any:
    """Return the fitted estimator for a native model."""
    config = model.config
    base = Classifier if model.classes else Regressor
    members = (getattr(_generated, name) for name in _generated.__all__)
    estimator_class: Any = next(
        member
        for member in members
        if isinstance(member, type)
        and issubclass(member, base)
        and member._component_type == config["model"]["type"]
    )
    options = omit_defaults("model", config["model"])
    estimator = estimator_class(
        mass=config["dataset"]["mass"],
        random_state=config["seed"],
        **{p.name: options[p.option] for p in estimator_class._parameters if p.option in options},
    )
    if model.classes:
        estimator._encoding = encoding or ClassEncoding.from_names(model.classes)
    estimator._set_model(model, Layout(model.input_channels))
    estimator.pipeline = list(estimator.pipeline_) or None
    return estimator


def load_model(path: str | PathLike[str], *, case: int = 0, task: int = 0) -> Any:
    """Read a model that `save`, `save_model`, `ballast train` or `ballast run` wrote.

    Parameters
    ----------
    path : str or path
        A model file, the directory that holds a model.h5, or a run's results.h5.
    case, task : int, default=0
        Selects the model in a results.h5.

    Returns
    -------
    classifier, regressor or Vectoriser
        A fitted estimator of raw items, with the stages in its parameter `pipeline`. The class
        names of a model from the command line become integers or booleans if they all are. A saved
        representation, or that of `experiment: represent`, gives a Vectoriser.
    """
    file = Path(path) / "model.h5" if Path(path).is_dir() else Path(path)
    if file.is_file():
        stored = _core.Hdf5Group.open(file)
        if any(map(stored.is_group, ("transformer", f"cases/{case}/tasks/{task}/transformer"))):
            return _load_representation(file, case)
    model = _core.FittedModel.load(file, case, task)
    root, encoding = _core.Hdf5Group.open(file), None
    if root.contains(METADATA_GROUP):
        labels = root.open_group(METADATA_GROUP).read_attributes().get("labels")
        encoding = ClassEncoding.from_json(str(labels), model.classes)
    return make_estimator(model, encoding)


def _get_common_seed(steps: list[Any]) -> int:
    states = [step.random_state for step in steps if step.random_state is not None]
    if not all(hasattr(state, "__index__") for state in states) or len(set(states)) > 1:
        raise ValueError(
            f"a config has one seed, so random_state must be one integer or None; got {states}"
        )
    return get_seed(states[0] if states else None)


def _choose_stages(model: Model, has_earlier_stages: bool, dataset: Any) -> list[Any]:
    """Return the stages of `model`. For 'auto', they depend on the training items."""
    if not is_auto_pipeline(model.pipeline):
        return model._list_stages()
    if model.__sklearn_is_fitted__():
        return model.pipeline_
    if dataset is None or has_earlier_stages:
        raise ValueError(
            "pipeline='auto' depends on the items; fit the estimator first, or pass it alone with "
            "`dataset`"
        )
    if isinstance(dataset, str | PathLike):
        source = fspath(Path(dataset).resolve())
    else:
        source = _core.format_yaml(getattr(dataset, "config", dataset), flow=True)
    context = _core.Context()
    sample = _core.load_dataset(context, source, _get_common_seed([model]))
    origin = getattr(dataset.items[0], "_origin", None) if hasattr(dataset, "config") else None
    stages = _core.choose_default_pipeline(
        context, sample, isinstance(model, Regressor), bool(origin and origin.is_mass_cytometry)
    )
    return list(_core.parse_yaml(stages))


def _make_experiment(stages: list[StageTransformer], last: Any, dataset: Any) -> dict[str, Any]:
    pipeline = [stage._make_component_config() for stage in stages]
    if isinstance(last, StageTransformer):
        return {"experiment": "diagrams", "pipeline": pipeline + last._list_stages()}
    if isinstance(last, VectorTransformer):
        pipeline += last._list_stages()
        representation = last._get_representation()
        return {"experiment": "represent", "pipeline": pipeline, "representation": representation}
    if isinstance(last, DistanceTransformer):
        distance = last._make_component_config()
        return {"experiment": "distances", "pipeline": pipeline, "distance": distance}
    if isinstance(last, UnsupervisedEstimator):
        pipeline += last._list_stages()
        return {"experiment": "cluster", "pipeline": pipeline, **last._make_options()}
    if not isinstance(last, Model):
        raise ValueError(f"no experiment corresponds to {type(last).__name__}")
    if last.select and stages and any(key.startswith("pipeline") for key in last.select):
        raise ValueError("`select` refers to `pipeline`, so all stages must be in that parameter")
    pipeline += _choose_stages(last, bool(stages), dataset)
    if stages and last.__sklearn_is_fitted__() and last._joined_model is not None:
        # One pipeline can read the channels of all earlier stages, so it may need `from`.
        joined_stages = last._joined_model.config["pipeline"][-len(pipeline) :]
        for stage, joined_stage in zip(pipeline[: len(stages)], joined_stages, strict=False):
            if stage["type"] == joined_stage["type"] and joined_stage.get("from"):
                stage.setdefault("from", joined_stage["from"])
    return {
        "experiment": "classify" if isinstance(last, Classifier) else "regress",
        "pipeline": pipeline,
        "model": last._make_component_config(),
        **({"select": translate_key_paths(last.select)} if last.select else {}),
    }


def _make_dataset_section(dataset: Any, first_step: Estimator) -> dict[str, Any]:
    if isinstance(dataset, str | PathLike):
        origin = _core.load_dataset(_core.Context(), fspath(Path(dataset).resolve())).origin
        assert origin is not None
        section = omit_defaults("dataset", origin["config"])
    elif hasattr(dataset, "config"):
        section = omit_defaults("dataset", dataset.config)
        if "path" in section and Path(section["path"]).exists():
            section["path"] = Path(section["path"]).resolve()
    else:
        section = dict(dataset or {})
    if first_step.mass != "auto":
        section["mass"] = first_step.mass
    if first_step.kind != "auto" and section.get("type") in ("table", "files", "hdf5"):
        section["kind"] = first_step.kind
    return section


def to_config(estimator: Any, dataset: Any = None, **sections: Any) -> str:
    """Return the YAML config that runs `estimator` with `ballast run`, `train` or `submit`.

    Parameters
    ----------
    estimator : estimator
        An estimator of Ballast, or a scikit-learn Pipeline of stages that ends with one. It need
        not be fitted. Any `random_state` that is set becomes the seed of all steps.
    dataset : path, dict, Dataset or None, default=None
        The config's `dataset` section, a result of `load_dataset`, or a path that it reads.
        Without it, add the section to the file or with `--set`.
    **sections
        Further config keys, such as `evaluation` or `sweep`.
    """
    stages, last = _split_steps(estimator)
    experiment = _make_experiment(stages, last, dataset)
    steps = [*stages, last]
    if any(step.mass != "auto" for step in steps[1:]):
        raise ValueError("a config can set `mass` only for the first step; add NormaliseMass")
    dataset_section = _make_dataset_section(dataset, steps[0])
    config = {
        "experiment": experiment.pop("experiment"),
        "seed": _get_common_seed(steps),
        **({"dataset": dataset_section} if dataset_section else {}),
        **experiment,
        **sections,
    }
    config = to_config_value(config)
    for stage in config["pipeline"]:
        _core.resolve_config("stage", stage)
    for key, role in (("model", "model"), ("representation",) * 2, ("distance", "representation")):
        if key in config:
            _core.resolve_config(role, config[key])  # type: ignore[arg-type]
    return _core.format_yaml(config)
