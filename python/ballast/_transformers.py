"""The base classes of the transformers."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from . import _core
from ._analyses import compute_distance_matrix, convert_options
from ._base import Estimator
from ._execution import Execution, get_seed
from ._input import Items
from ._items import DataOrigin, StageHistory, make_items
from ._options import format_value, make_option_values, to_config_value
from ._tables import make_region_table


class Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags


class StageTransformer(Transformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Attributes
    ----------
    input_channels_, output_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads and returns.

    Notes
    -----
    `transform` returns a list of items. An item is a list with an array for each channel, such as
    an (n, 2) diagram for each homology dimension. An item whose only channel is not a diagram is
    just that array. The arrays are `ChannelArray`s, which carry their channel and their weights.
    """

    def _list_stages(self) -> list[Any]:
        return [self._make_component_config()]

    def _prepare_fit(
        self, execution: Execution, X: Any
    ) -> tuple[Items, _core.Sample, _core.TransformerOptions]:
        items = self._read_training_items(execution, X)
        history = items.columns.history
        options = _core.TransformerOptions(
            pipeline=format_value(type(self).__name__, self._list_stages()),
            seed=execution.get_seed(self.random_state),
            mass=items.get_mass_option(self.mass),
            first_stage_index=len(history.transformers) if history else 0,
        )
        return items, execution.run_locally(items.make_sample), options

    def _set_fitted(
        self, transformer: _core.FittedTransformer, items: Items, sample: _core.Sample
    ) -> None:
        history = items.columns.history
        self._history = StageHistory((*(history.transformers if history else ()), transformer))
        self.output_channels_ = transformer.output_channels
        self._set_layout(items.make_layout(sample))

    def _compute_hashes(self, items: Items, sample: _core.Sample) -> Sequence[int] | None:
        """Return the hashes by which a later model finds duplicates among the raw items."""
        if items.columns.content_hashes is not None or items.count == 0:
            return items.columns.content_hashes
        context = Execution("", self.n_jobs, verbose=False).context
        hashes = _core.compute_content_hashes(context, sample, items.get_mass_option(self.mass))
        return list(hashes.tolist())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the stage to the items `X`. `y` is ignored."""
        execution = self._make_execution(is_collective=True)
        items, sample, options = self._prepare_fit(execution, X)
        transformer = execution.call(_core.FittedTransformer.fit, sample, options)
        self._set_fitted(transformer, items, sample)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> list[Any]:
        """Fit the stage to the items `X`, and return them transformed.

        The values of `y` are ignored. If it is passed, as a Pipeline does, a later model detects
        duplicates among the raw items like `ballast train`, instead of among the transformed ones.
        """
        execution = self._make_execution(is_collective=True)
        items, sample, options = self._prepare_fit(execution, X)
        transformer, output = execution.call(_core.FittedTransformer.fit_transform, sample, options)
        self._set_fitted(transformer, items, sample)
        hashes = items.columns.content_hashes if y is None else self._compute_hashes(items, sample)
        return make_items(output, self._history, hashes, items.columns.origin)

    def transform(self, X: Any) -> list[Any]:
        """Return the items `X` transformed."""
        if self._is_plain_input(X):
            sample = _core.Sample(self._layout.channels, [X])
            output = self._apply(self._history.transformers[-1].transform, sample)
            return make_items(output, self._history)
        items = self._read_items(X)
        if items.count == 0:
            return []
        output = self._apply(self._history.transformers[-1].transform, items.make_sample())
        return make_items(output, self._history, items.columns.content_hashes, items.columns.origin)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the output channels. `input_features` is ignored."""
        self._check_is_fitted()
        return np.array([channel.name for channel in self.output_channels_], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing, as the output is not a table. `Pipeline.set_output` requires this method."""
        return self


class VectorTransformer(Transformer):
    """Attributes
    ----------
    input_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads.

    Notes
    -----
    `transform` returns a row for each item: the concatenated vectors of its channels. Grids,
    bandwidths and centres are fitted to the training items only.
    """

    def _get_representation(self) -> Any:
        return self._make_component_config()

    def _fit(self, X: Any, returns_vectors: bool) -> Any:
        execution = self._make_execution(is_collective=True)
        items = self._read_training_items(execution, X)
        options = _core.TransformerOptions(
            pipeline=format_value("pipeline", self._list_stages()),
            representation=format_value(type(self).__name__, self._get_representation()),
            seed=execution.get_seed(self.random_state),
            mass=items.get_mass_option(self.mass),
        )
        sample, vectors = execution.run_locally(items.make_sample), None
        if returns_vectors:
            self._transformer, vectors = execution.call(
                _core.FittedTransformer.fit_vectorise, sample, options
            )
        else:
            self._transformer = execution.call(_core.FittedTransformer.fit, sample, options)
        self._input_history: StageHistory | None = items.columns.history
        self._origin: DataOrigin | None = items.columns.origin
        self._set_layout(items.make_layout(sample))
        return vectors

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the representation to the items `X`. `y` is ignored."""
        self._fit(X, returns_vectors=False)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Fit the representation to the items `X`, and return their vectors. `y` is ignored."""
        return self._fit(X, returns_vectors=True)  # type: ignore[no-any-return]

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the vectors of the items `X`, of shape (item_count, feature_count)."""
        sample = self._read_sample(X)
        return self._apply(self._transformer.vectorise, sample)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the name of each column, such as "H1_0". `input_features` is ignored."""
        self._check_is_fitted()
        return np.array(self._transformer.feature_names, dtype=object)


class PipelineVectoriser(VectorTransformer):
    """Attributes
    ----------
    input_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads.
    """

    representation: Any

    def _get_representation(self) -> Any:
        return to_config_value(self.representation)


class DistanceTransformer(Transformer):
    """Attributes
    ----------
    input_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads.

    Notes
    -----
    This representation has no vector. `transform` returns the distances from each item to the
    training items, for an estimator with ``metric="precomputed"``.
    """

    def _get_representation(self) -> Any:
        return self._make_component_config()

    def _compute_distances(self, against: _core.Sample | None) -> NDArray[np.float64]:
        return compute_distance_matrix(
            self._make_execution(), self._training_items.make_sample(), against, self._options
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the items `X`. `y` is ignored."""
        if self._component_type == "landscape":  # in other libraries, this name gives vectors
            warnings.warn(
                "as a transformer, Landscape returns the distances to the training items; for "
                "vectors, use GridLandscape",
                stacklevel=2,
            )
        execution = self._make_execution()
        items = self._read_training_items(execution, X)
        sample = items.make_sample()
        distance = format_value(type(self).__name__, self._get_representation())
        execution.call(lambda _: _core.resolve_config("representation", _core.parse_yaml(distance)))
        mass = items.get_mass_option(self.mass)
        execution.call(_core.FittedTransformer.fit, sample, _core.TransformerOptions(mass=mass))
        self._training_items = items
        self._options = {"distance": distance, "seed": get_seed(self.random_state), "mass": mass}
        self._set_layout(items.make_layout(sample))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Store the items `X`, and return the distances between them. `y` is ignored."""
        return self.fit(X)._compute_distances(None)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the distances of shape (item_count, training_item_count)."""
        # The engine fits a bandwidth to the rows, so these must be the training items.
        return self._compute_distances(self._read_sample(X)).T

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return a name for each training item. `input_features` is ignored."""
        self._check_is_fitted()
        indices = range(self._training_items.count)
        return np.array([f"{self._component_type}{index}" for index in indices], dtype=object)


class RegionTransformer(Transformer):
    """Attributes
    ----------
    input_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads.
    regions_ : DataFrame
        A row for each column of the output.
    """

    def _fit(self, X: Any, returns_masses: bool) -> Any:
        execution = self._make_execution(is_collective=True)
        items = self._read_training_items(execution, X)
        values = make_option_values(self._parameters, vars(self))
        options = _core.RegionMassesOptions(
            pipeline=format_value("pipeline", self._list_stages()),
            seed=execution.get_seed(self.random_state),
            mass=items.get_mass_option(self.mass),
            **convert_options(values),
        )
        sample, masses = execution.run_locally(items.make_sample), None
        if returns_masses:
            self._regions, masses = execution.call(
                _core.RegionMasses.fit_transform, sample, options
            )
        else:
            self._regions = execution.call(_core.RegionMasses.fit, sample, options)
        self._set_layout(items.make_layout(sample))
        return masses

    def fit(self, X: Any, y: Any = None) -> Self:
        """Sample regions from the pooled points of the items `X`. `y` is ignored."""
        self._fit(X, returns_masses=False)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Sample regions from the items `X`, and return their masses. `y` is ignored."""
        return self._fit(X, returns_masses=True)  # type: ignore[no-any-return]

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the masses of the items `X`, of shape (item_count, region_count)."""
        sample = self._read_sample(X)
        return self._apply(self._regions.transform, sample)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the description of each region. `input_features` is ignored."""
        self._check_is_fitted()
        return np.array(self._regions.feature_names, dtype=object)

    @property
    def regions_(self) -> Any:
        self._check_is_fitted()
        return make_region_table(self._regions.regions)
