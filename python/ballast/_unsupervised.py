"""The base classes of the estimators that run one part of `experiment: cluster`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin, OutlierMixin

from . import _core
from ._analyses import check_number
from ._base import Estimator
from ._options import check_integer, format_value, make_option_values
from ._transformers import Transformer

_DISABLED_PARTS = {"clusters": 0, "components": 0, "neighbours": 0}
_CLUSTER_CONVERTERS: dict[str, Any] = {
    **dict.fromkeys(("max_clusters", "restarts", "components", "references"), check_integer),
    "threshold": check_number,
}


class UnsupervisedEstimator(Estimator):
    # Each option of the estimator, and the keyword that scikit-learn has for it. The first enables
    # the estimator's part of the analysis.
    _keywords: ClassVar[Mapping[str, str]]

    def _make_options(self) -> dict[str, Any]:
        """Return the config keys of the experiment, with the other parts disabled."""
        option, keyword = next(iter(self._keywords.items()))
        if isinstance(value := getattr(self, keyword), int | np.integer) and value < 1:
            raise ValueError(f"{type(self).__name__}: {keyword} must be at least 1, got {value}")
        options = {key: value for key, value in _DISABLED_PARTS.items() if key != option}
        return options | make_option_values(self._parameters, vars(self))

    def _set_attributes(self, result: _core._ClusterResult) -> None:
        raise NotImplementedError

    def _predict_scores(self, X: Any) -> _core._ItemScores:
        sample = self._read_sample(X)
        return self._make_execution().call(self._clustering.predict, sample)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the estimator to the items `X`. `y` is ignored."""
        execution = self._make_execution(is_collective=True)
        items = self._read_training_items(execution, X)
        values: dict[str, Any] = {
            key: _CLUSTER_CONVERTERS.get(key, format_value)(self._keywords.get(key, key), value)
            for key, value in self._make_options().items()
        }
        options = _core.ClusterOptions(
            pipeline=format_value("pipeline", self._list_stages()),
            seed=execution.get_seed(self.random_state),
            mass=items.get_mass_option(self.mass),
            **values,
        )
        sample = execution.run_locally(items.make_sample)
        clustering, result = execution.call(_core.FittedClustering.fit, sample, options)
        self._clustering: _core.FittedClustering = clustering
        self._set_attributes(result)
        self._set_layout(items.make_layout(sample))
        return self

    def _make_feature_names(self, count: Callable[[], int]) -> NDArray[np.object_]:
        self._check_is_fitted()
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{index}" for index in range(count())], dtype=object)


class Clusterer(ClusterMixin, Transformer, UnsupervisedEstimator):  # type: ignore[misc]
    """Attributes
    ----------
    labels_ : ndarray of shape (item_count,)
        The cluster of each training item. Clusters are numbered by decreasing size.
    n_clusters_ : int
    medoid_indices_ : ndarray of shape (n_clusters_,)
        The most central training item of each cluster.
    inertia_ : float
        The sum of the distances to the centres; for KMeans, of their squares.
    silhouette_ : float
    silhouettes_ : dict
        The mean silhouette for each number of clusters that was tried.
    """

    _keywords: ClassVar[Mapping[str, str]] = {
        "clusters": "n_clusters",
        "max_clusters": "max_clusters",
        "restarts": "n_init",
    }

    def _make_options(self) -> dict[str, Any]:
        return {"method": self._component_type, **super()._make_options()}

    def _set_attributes(self, result: _core._ClusterResult) -> None:
        self.labels_ = result["clusters"]
        self.medoid_indices_ = result["medoids"]
        self.n_clusters_ = len(self.medoid_indices_)
        self.inertia_ = result["cost"]
        self.silhouette_ = result["silhouette"]
        counts, silhouettes = result["cluster_counts"].tolist(), result["silhouettes"].tolist()
        self.silhouettes_ = dict(zip(counts, silhouettes, strict=True))
        self._centre_distances = result["centre_distances"]

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Return the cluster with the nearest centre for each of the items `X`."""
        return self._predict_scores(X)["clusters"]

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the distances to the centres, of shape (item_count, n_clusters_)."""
        return self._predict_scores(X)["centre_distances"]

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Cluster the items `X`, and return their distances to the centres. `y` is ignored."""
        return self.fit(X)._centre_distances.copy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return a name for each cluster. `input_features` is ignored."""
        return self._make_feature_names(lambda: self.n_clusters_)


class Embedder(Transformer, UnsupervisedEstimator):
    """Attributes
    ----------
    embedding_ : ndarray of shape (item_count, n_components)
        The coordinates of the training items.
    explained_variance_ratio_ : ndarray of shape (n_components,)
    """

    _keywords: ClassVar[Mapping[str, str]] = {"components": "n_components"}

    def _set_attributes(self, result: _core._ClusterResult) -> None:
        self.embedding_ = result["embedding"]
        self.explained_variance_ratio_ = result["variance_fractions"]

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the coordinates of the items `X`, of shape (item_count, n_components)."""
        return self._predict_scores(X)["embedding"]

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Embed the items `X`, and return their coordinates. `y` is ignored."""
        return self.fit(X).embedding_.copy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return a name for each axis. `input_features` is ignored."""
        return self._make_feature_names(lambda: self.embedding_.shape[1])


class OutlierDetector(OutlierMixin, UnsupervisedEstimator):  # type: ignore[misc]
    """Attributes
    ----------
    negative_outlier_factor_ : ndarray of shape (item_count,)
        Minus the local outlier factor of each training item; near -1 for an inlier.
    offset_ : float
        Minus `threshold`.

    Notes
    -----
    `fit_predict` scores the training items. The other methods are for new items, as a training item
    would be its own nearest neighbour.
    """

    _keywords: ClassVar[Mapping[str, str]] = {"neighbours": "n_neighbors", "threshold": "threshold"}

    threshold: float

    def _set_attributes(self, result: _core._ClusterResult) -> None:
        self.negative_outlier_factor_ = -result["outlier_scores"]
        self.offset_ = -float(self.threshold)
        self._is_outlier = result["is_outlier"]

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[np.int64]:
        """Return -1 for each outlier among the items `X`, and 1 for the others. `y` is ignored."""
        return 1 - 2 * self.fit(X)._is_outlier

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Return -1 for each outlier among the new items `X`, and 1 for the others."""
        return 1 - 2 * self._predict_scores(X)["is_outlier"]

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Return minus the local outlier factor of each of the new items `X`."""
        return -self._predict_scores(X)["outlier_scores"]

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return `score_samples` minus `offset_`, which is negative for an outlier."""
        return self.score_samples(X) - self.offset_
