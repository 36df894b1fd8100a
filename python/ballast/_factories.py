"""Creates estimator classes and functions from the engine's declarations."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from . import _analyses, _core, _diagram_analyses
from ._base import Estimator
from ._execution import Execution
from ._models import Classifier, Regressor
from ._options import (
    AUTO_PIPELINE,
    COMM_PARAMETER,
    EXECUTION_PARAMETERS,
    INPUT_PARAMETERS,
    MODEL_PIPELINE_PARAMETER,
    PIPELINE_PARAMETER,
    REQUIRED,
    Parameter,
    format_docstring,
    make_class_name,
    make_option_values,
    make_parameters,
    make_signature,
)
from ._transformers import (
    DistanceTransformer,
    PipelineVectoriser,
    RegionTransformer,
    StageTransformer,
    VectorTransformer,
)
from ._unsupervised import Clusterer, Embedder, OutlierDetector, UnsupervisedEstimator

_LOCAL_PARAMETERS = (*INPUT_PARAMETERS, *EXECUTION_PARAMETERS)
_COMMON_PARAMETERS = (*_LOCAL_PARAMETERS, COMM_PARAMETER)
_SELECT_PARAMETER = Parameter(
    "select",
    None,
    "dict or None",
    "Config key paths such as 'model.depth' or 'pipeline.0.dimensions', each with a list of "
    "values. The combination with the best cross-validation score on the training items is fitted.",
    "Mapping[str, Sequence[Any]] | None",
)
_ITEMS_PARAMETER = Parameter(
    "X",
    REQUIRED,
    "list of items",
    "Diagrams, clouds, or whatever the first stage of `pipeline` reads.",
)
_GROUPS_PARAMETER = Parameter(
    "groups",
    None,
    "array-like of shape (item_count,) or None",
    "The subject of each item. The items of a group are permuted or resampled together. If groups "
    "have several labels, a test is paired: it permutes the labels within each group.",
)
_DESIGN_PARAMETERS = (
    Parameter(
        "covariates",
        None,
        "data frame, dict of columns or None",
        "Numeric or categorical values of each item, for which the test adjusts.",
    ),
    Parameter(
        "batches",
        None,
        "array-like of shape (item_count,) or None",
        "The site, plate or run of each item. Labels are permuted within each batch.",
    ),
)
_UNSUPERVISED_CLASSES: tuple[tuple[str, str, type[UnsupervisedEstimator], str], ...] = (
    ("KMeans", "k_means", Clusterer, "Clusters the items by k-means, in any representation."),
    ("KMedoids", "k_medoids", Clusterer, "Clusters the items by k-medoids, in any representation."),
    (
        "ClassicalMDS",
        "embedding",
        Embedder,
        "Embeds the items by classical multidimensional scaling, in any representation.",
    ),
    (
        "LocalOutlierFactor",
        "outliers",
        OutlierDetector,
        "Scores the items by the density of their neighbours, in any representation.",
    ),
)
_DISTANCES_SECTION = """Returns
-------
ndarray of shape (len(X), len(Y))
    With `comm`: a row for each of this rank's items, and a column for each item."""
_TEST_NOTES = """

Notes
-----
If the number of points of a cloud depends on its label, the test first subsamples the clouds
to a common size. It cannot do so given only their diagrams, so prefer passing the clouds, with
``pipeline=[Cech()]``."""


def _bind_arguments(
    name: str, signature: inspect.Signature, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    try:
        arguments = signature.bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{name}() {error}") from None
    arguments.apply_defaults()
    return arguments.arguments


def _make_class(
    name: str, base: type[Estimator], declaration: Mapping[str, Any], parameters: list[Parameter]
) -> type[Estimator]:
    self_parameter = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = make_signature([self_parameter], parameters)
    defaults = {parameter.name: parameter.default for parameter in parameters}
    has_required = any(parameter.default is REQUIRED for parameter in parameters)

    def initialise(self: Estimator, /, *args: Any, **kwargs: Any) -> None:
        if args or has_required or not kwargs.keys() <= defaults.keys():
            kwargs = _bind_arguments(name, signature, (self, *args), kwargs)
            del kwargs["self"]
        self.__dict__.update(defaults, **kwargs)

    initialise.__name__, initialise.__qualname__ = "__init__", f"{name}.__init__"
    initialise.__signature__ = signature  # type: ignore[attr-defined]
    trailer = inspect.cleandoc(base.__doc__ or "")
    namespace = {
        "__init__": initialise,
        "__doc__": format_docstring(declaration["summary"], parameters, trailer),
        "__module__": "ballast",
        "_component_type": declaration["name"],
        "_parameters": parameters,
    }
    return type(name, (base,), namespace)


def list_class_factories() -> dict[str, Callable[[], type[Estimator]]]:
    """Return, by name, a function that creates each estimator class."""
    return {factory.args[0]: factory for factory in _generate_class_factories()}


def _generate_class_factories() -> Iterator[partial[type[Estimator]]]:
    """Yield those of all stages, representations and models, and of the experiments' estimators."""
    declaration: Mapping[str, Any]
    for declaration in _core.get_declarations("stage"):
        parameters = [*make_parameters(declaration, "stage"), *_COMMON_PARAMETERS]
        name = make_class_name(declaration["name"])
        yield partial(_make_class, name, StageTransformer, declaration, parameters)

    for declaration in _core.get_declarations("representation"):
        parameters = make_parameters(declaration, "representation")
        name = make_class_name(declaration["name"])
        if declaration["has_vectors"]:
            parameters += _COMMON_PARAMETERS
            yield partial(_make_class, name, VectorTransformer, declaration, parameters)
        else:
            parameters += _LOCAL_PARAMETERS
            summary = f"Transforms items into distances, not vectors. {declaration['summary']}"
            declaration = {**declaration, "summary": summary}
            yield partial(_make_class, name, DistanceTransformer, declaration, parameters)

    for declaration in _core.get_declarations("model"):
        parameters = make_parameters(declaration, "model")
        pipeline = MODEL_PIPELINE_PARAMETER
        if declaration["name"] == "ensemble":  # the model that `ballast init` writes
            pipeline = replace(pipeline, default=AUTO_PIPELINE)
        parameters += [pipeline, _SELECT_PARAMETER, *_COMMON_PARAMETERS]
        name = make_class_name(declaration["name"])
        if declaration["supports_classification"]:
            yield partial(_make_class, f"{name}Classifier", Classifier, declaration, parameters)
        if declaration["supports_regression"]:
            parameters = [p for p in parameters if p.option != "class_weights"]
            yield partial(_make_class, f"{name}Regressor", Regressor, declaration, parameters)

    parameters = make_parameters(_core.get_analysis_declaration("region_test"), "analysis")
    test_options = ("search", "level", "permutations", "label_type")
    parameters = [p for p in parameters if p.option not in test_options]
    declaration = {
        "name": "region_masses",
        "summary": "The feature matrix: the mass of each item in each of a set of random regions.",
    }
    parameters += [PIPELINE_PARAMETER, *_COMMON_PARAMETERS]
    yield partial(_make_class, "RegionMasses", RegionTransformer, declaration, parameters)

    parameters = make_parameters(_core.get_analysis_declaration("represent"), "analysis")[:1]
    declaration = {
        "name": "vectoriser",
        "summary": "Stages and a representation with vectors, as one transformer of raw items.",
    }
    parameters += [PIPELINE_PARAMETER, *_COMMON_PARAMETERS]
    yield partial(_make_class, "Vectoriser", PipelineVectoriser, declaration, parameters)

    options = make_parameters(_core.get_analysis_declaration("cluster"), "analysis")
    for name, component_type, base, summary in _UNSUPERVISED_CLASSES:
        keywords = {
            **base._keywords,
            "representation": "representation",
            "references": "references",
        }
        parameters = [
            replace(p, name=keyword, help=re.sub(r"(, and|;) 0 disables \w+", "", p.help))
            for option, keyword in keywords.items()
            for p in options
            if p.option == option
        ]
        parameters += [PIPELINE_PARAMETER, *_COMMON_PARAMETERS]
        declaration = {"name": component_type, "summary": summary}
        yield partial(_make_class, name, base, declaration, parameters)


def _make_function(
    name: str,
    implementation: Callable[[Execution, Mapping[str, Any], Mapping[str, Any]], Any],
    docstring_parts: tuple[str, str],
    positional: Sequence[Parameter],
    keywords: Sequence[Parameter],
    variadic: Parameter | None = None,
) -> Callable[..., Any]:
    """Return a function that calls `implementation` with its arguments and their config entries.

    If `variadic` is set, the config entries are the further keyword arguments.
    """
    make = inspect.Parameter
    leading = [make(p.name, make.POSITIONAL_OR_KEYWORD, default=p.default) for p in positional]
    signature = make_signature(leading, keywords)
    documented = [*positional, *keywords]
    if variadic is not None:
        trailing = make(variadic.name.lstrip("*"), make.VAR_KEYWORD)
        signature = signature.replace(parameters=[*signature.parameters.values(), trailing])
        documented.append(variadic)

    def function(*args: Any, **kwargs: Any) -> Any:
        values = _bind_arguments(name, signature, args, kwargs)
        execution = Execution(
            name, values["n_jobs"], values["verbose"], values["comm"], keywords, values
        )
        if variadic is not None:
            return implementation(execution, values, values[trailing.name])
        return implementation(execution, values, make_option_values(keywords, values))

    function.__name__ = function.__qualname__ = name
    function.__module__ = "ballast"
    function.__doc__ = format_docstring(docstring_parts[0], documented, docstring_parts[1])
    vars(function).update(
        __signature__=signature,
        _parameters=documented,
        _return_annotation=implementation.__annotations__["return"],
    )
    return function


def make_functions() -> Iterator[Callable[..., Any]]:
    """Yield the functions for the analyses."""
    for name, experiment, implementation, default_labels in (
        ("permutation_test", "permutation_test", _analyses.run_permutation_test, REQUIRED),
        ("region_test", "region_test", _analyses.run_region_test, REQUIRED),
        ("class_means", "represent", _analyses.compute_class_means, None),
    ):
        declaration = _core.get_analysis_declaration(experiment)
        options = make_parameters(declaration, "analysis")
        labels = Parameter(
            "y", default_labels, "array-like of shape (item_count,)", "Classes or numeric values."
        )
        summary = declaration["summary"]
        returns = f"Returns\n-------\n{implementation.__annotations__['return']}"
        if experiment == "represent":
            summary = "Computes each class's mean vector, with a bootstrap confidence band."
        else:
            returns += _TEST_NOTES
            options = [*_DESIGN_PARAMETERS, *options]
        keywords = [_GROUPS_PARAMETER, *options, PIPELINE_PARAMETER, *_COMMON_PARAMETERS]
        yield _make_function(
            name, implementation, (summary, returns), [_ITEMS_PARAMETER, labels], keywords
        )

    optional_labels = Parameter(
        "y", None, "array-like of shape (item_count,)", "Classes or numeric values."
    )
    clouds = replace(_ITEMS_PARAMETER, help="Clouds. `pipeline` must compute their diagrams.")
    for name, compute, positional in (
        (
            "frechet_mean",
            _diagram_analyses.compute_frechet_means,
            [_ITEMS_PARAMETER, optional_labels],
        ),
        ("confidence_band", _diagram_analyses.compute_diagram_bands, [clouds]),
    ):
        declaration = _core.get_analysis_declaration(name)
        keywords = [
            *make_parameters(declaration, "analysis"),
            PIPELINE_PARAMETER,
            *_COMMON_PARAMETERS,
        ]
        returns = f"Returns\n-------\n{compute.__annotations__['return']}"
        yield _make_function(name, compute, (declaration["summary"], returns), positional, keywords)

    distance = make_parameters(_core.get_analysis_declaration("distances"), "analysis")[0]
    yield _make_function(
        "pairwise_distances",
        _analyses.compute_pairwise_distances,
        (
            "Computes the distances between the items of `X`, or from them to those of `Y`.",
            _DISTANCES_SECTION,
        ),
        [
            _ITEMS_PARAMETER,
            Parameter("Y", None, "list of items or None", "Nothing is fitted to these items."),
            Parameter(
                "metric",
                distance.default,
                "str, dict or transformer",
                "Any representation, such as 'wasserstein' or `Landscape(p=1)`.",
            ),
        ],
        [PIPELINE_PARAMETER, *_COMMON_PARAMETERS],
        Parameter("**metric_options", REQUIRED, "dict", "Options of `metric`, such as `p`."),
    )
