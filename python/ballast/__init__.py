"""Statistical learning on measures: persistence diagrams, point clouds, graphs, series and images.

>>> from sklearn.pipeline import make_pipeline
>>> model = make_pipeline(ballast.Cech(), ballast.TreesClassifier()).fit(clouds, y)
>>> model[-1].regions_
>>> ballast.save_model(model, "model.h5")

There is a scikit-learn transformer for each stage and representation of the config, and a
classifier or regressor for each model. `X` is a list of items, or an array whose first axis is the
item. An item is one of:

- a cloud: an (n, d) array, a data frame, or a dict with the keys "points" and "weights";
- diagrams: a list of (n, 2) arrays by dimension, one such array, GUDHI's list of
  (dimension, (birth, death)), giotto-tda's (m, 3) array, or a data frame with `birth` and `death`;
- a series: aeon's (variables, time) array, a data frame with a row per time step, or a vector;
- an image with 1 to 3 axes; a square or condensed distance matrix;
- a graph: a NetworkX graph, a sparse or dense adjacency matrix, or a `Graph`;
- several channels: a dict from names to any of these.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _generated
from ._analyses import ClassMeans, PermutationTestResult, RegionTestResult
from ._core import Channel, __version__
from ._diagram_analyses import DiagramBands, FrechetMeans
from ._items import ChannelArray, Graph
from ._models import Attributions, OutlierWarning
from ._persistence import load_model, save_model, to_config
from ._validation import CrossValidationResult, cross_validate

if TYPE_CHECKING:
    from . import datasets, plot, results
    from ._generated import *
    from .datasets import load_dataset
    from .results import load_results
else:

    def __getattr__(name: str) -> object:
        """Create the estimator classes and import the submodules on first use."""
        if name in _generated.__all__:
            return globals().setdefault(name, getattr(_generated, name))
        if name in ("datasets", "plot", "results"):
            return import_module(f".{name}", __name__)
        if module := {"load_dataset": ".datasets", "load_results": ".results"}.get(name):
            return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Attributions",
    "Channel",
    "ChannelArray",
    "ClassMeans",
    "CrossValidationResult",
    "DiagramBands",
    "FrechetMeans",
    "Graph",
    "OutlierWarning",
    "PermutationTestResult",
    "RegionTestResult",
    "__version__",
    "cross_validate",
    "datasets",
    "load_dataset",
    "load_model",
    "load_results",
    "plot",
    "results",
    "save_model",
    "to_config",
]
__all__ += _generated.__all__
