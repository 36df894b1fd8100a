"""The native module: the C++ API of ballast.hpp, over NumPy arrays.

A `str` named after a config key holds that key's value as YAML, and "" selects the default.
Invalid input raises ValueError, and a missing file FileNotFoundError. A function that takes a
Context releases the GIL, raises KeyboardInterrupt on Ctrl-C, and is collective over its `comm`.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_T = TypeVar("_T")
_Path: TypeAlias = str | PathLike[str]
_Doubles: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.int64]
_Role: TypeAlias = Literal["stage", "representation", "model", "dataset", "evaluation"]

__version__: str
DEFAULT_SEED: int
DEFAULT_PERMUTATION_COUNT: int

# Options and configs

class _Option(TypedDict):
    name: str
    type: str  # a description, such as "integer >= 1"
    required: bool
    default: Any  # as from parse_yaml; None if required
    help: str

class _Declaration(TypedDict):
    name: str
    summary: str
    options: list[_Option]
    # With the default options:
    supports_classification: NotRequired[bool]  # of a model
    supports_regression: NotRequired[bool]  # of a model
    has_vectors: NotRequired[bool]  # of a representation

def get_declarations(role: _Role) -> list[_Declaration]:
    """Return the declarations of all components of a registry."""

def get_analysis_declaration(name: str) -> _Declaration:
    """Return the declaration of an experiment without a model, such as permutation_test."""

def resolve_config(role: _Role, config: object) -> dict[str, Any]:
    """Validate a component's config, such as {"type": "cech"}, and fill in its defaults."""

def parse_yaml(text: str) -> Any:
    """Parse YAML into None, bool, int, float, str, list and dict."""

def format_yaml(value: object, flow: bool = False) -> str:
    """Serialise what parse_yaml returns, tuples, ranges, paths, and NumPy scalars and arrays."""

# Files

class _Tree(TypedDict):
    attributes: dict[str, float | int | str]
    # Numbers are 1-D or 2-D arrays. Strings are a list, or a list of rows.
    arrays: dict[str, Any]
    groups: dict[str, _Tree]

@final
class Hdf5Group:
    """A group of a results or model file, read on demand. The file is open while one exists."""

    @staticmethod
    def open(file: _Path) -> Hdf5Group: ...
    def list_children(self) -> list[str]: ...
    def contains(self, path: str) -> bool: ...
    def is_group(self, path: str) -> bool: ...
    def open_group(self, path: str) -> Hdf5Group: ...
    def read_attributes(self) -> dict[str, float | int | str]: ...
    def read_shape(self, name: str) -> list[int]: ...
    def read(self, name: str) -> Any:
        """Read an array, in the format of `_Tree.arrays`."""

    def read_channel(self, name: str) -> Channel:
        """Read the schema of this group, which is a ragged array, as the channel `name`."""

    def read_measures(self, begin: int, end: int) -> dict[str, Any]:
        """Read the items [begin, end) of this ragged array, in the format of `get_ragged`."""

    def read_regions(self) -> list[_Region]:
        """Read the regions of this task of a region_test, in the pipeline's output coordinates."""

    def read_gates(self) -> list[tuple[str, str, list[str]]]:
        """Read the gates of this case of a region_test, most significant first."""

    def read_table(self, name: str) -> dict[str, Any]:
        """Read the columns of a compound array."""

    def read_tree(self) -> _Tree: ...

# Items

@final
class Context:
    """The resources of a computation. None of them changes its result.

    `thread_count` 0 uses all cores. `on_progress` is called on the calling thread with a fraction
    in [0, 1], and is set on all ranks or on none. `comm` is an mpi4py intracommunicator.
    `is_short` makes the call faster to start, but Ctrl-C then waits for its end.
    """

    def __init__(
        self,
        thread_count: int = 0,
        on_progress: Callable[[float], object] | None = None,
        comm: Any = None,
        is_short: bool = False,
    ) -> None: ...
    def run_and_sync_errors(self, function: Callable[[], _T]) -> _T:
        """Return `function()`, which must not communicate. If any rank raises, all ranks do."""

@final
class Channel:
    """The schema of one channel. Picklable, and compared by value.

    `kind` is cloud, series, diagram, rotated_diagram, graph, image or distances. In a Sample, an
    empty `name` or `axes` selects the default.
    """

    def __init__(
        self,
        kind: str,
        name: str = "",
        axes: Sequence[str] = (),
        unit: str = "",
        homology_dimension: int | None = None,
    ) -> None: ...
    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def axes(self) -> list[str]: ...
    @property
    def unit(self) -> str: ...
    @property
    def homology_dimension(self) -> int | None: ...

class _Origin(TypedDict):
    config: dict[str, Any]  # the resolved `dataset` section
    input_schema: _Tree
    is_mass_cytometry: bool
    notes: list[str]

@final
class Sample:
    """An immutable copy of this rank's items.

    `values[c]` holds the values of `channels[c]` for all items: a sequence, or an array whose first
    axis is the item. Arrays have any real dtype and strides; other objects go through
    `numpy.asarray`. By kind, a value is:

    - cloud, series, diagram: an (n, d) array; an (n,) array for d = 1; or a dict with the keys
      "points" and "weights". `values[c]` may instead be one dict of all items' "points", their
      "offsets" (item count + 1) and optionally "weights".
    - graph: a tuple (vertex count, (m, 2) array of edges, (n, d) vertex attributes or None,
      (m, e) edge attributes or None). On input, the last element may be omitted.
    - image: an array with 1 to 3 axes.
    - distances: a symmetric (n, n) array, or SciPy's condensed vector.

    An empty label marks an unlabelled item. A split is "train", "test" or "". `first_index` is
    added to the item indices in the constructor's error messages.

    Diagrams are made canonical as those of a file are, with the dataset option `infinite_death`.
    If they are a pipeline's output (`is_transformed`), only adjacent equal points without explicit
    weights are merged.
    """

    def __init__(
        self,
        channels: Sequence[Channel],
        values: Sequence[Any],
        labels: Sequence[str] | None = None,
        groups: Sequence[str] | None = None,
        weights: ArrayLike | None = None,
        splits: Sequence[str] | None = None,
        first_index: int = 0,
        is_transformed: bool = False,
        infinite_death: str = "auto",
        content_hashes: Sequence[int] | None = None,
        covariates: Sequence[dict[str, str]] | None = None,
        batches: Sequence[str] | None = None,
    ) -> None: ...
    def __len__(self) -> int: ...
    @property
    def channels(self) -> list[Channel]: ...
    @property
    def labels(self) -> list[str]: ...
    @property
    def groups(self) -> list[str]: ...
    @property
    def batches(self) -> list[str]: ...
    @property
    def covariates(self) -> list[dict[str, str]]: ...
    @property
    def splits(self) -> list[str]: ...
    @property
    def ids(self) -> list[str]:
        """Empty strings, unless the sample is from `load_dataset`."""

    @property
    def origin(self) -> _Origin | None:
        """How `load_dataset` read the items."""

    @property
    def element_count(self) -> int:
        """The number of coordinates, pixels, distances, vertices and edges of all items."""

    def get_ragged(self, channel_index: int) -> dict[str, Any]:
        """Return the "points", "offsets" and "weights" of a measure channel, unexpanded."""

    def to_items(
        self,
        array_type: type,
        graph_type: type,
        history: object,
        content_hashes: Sequence[int] | None,
        origin: object,
    ) -> list[Any]:
        """Implements `_items.make_items`. A diagram repeats its points by their multiplicities."""

def normalise_label(label: str) -> str:
    """Return the spelling of `label` in `FittedModel.classes`."""

def has_continuous_labels(labels: Sequence[str]) -> bool:
    """Return whether the labels are measurements rather than classes."""

def load_dataset(context: Context, path_or_yaml: str, seed: int = ...) -> Sample:
    """Read a path, whose format is inferred, or the YAML of a `dataset` section."""

def infer_dataset_config(context: Context, path: _Path, encoding: str = "") -> dict[str, Any]:
    """Return the options of the `dataset` section that `ballast init` writes for `path`."""

# Models

@final
class FitOptions:
    def __init__(
        self,
        pipeline: str = "",
        model: str = "",
        is_regression: bool = False,
        seed: int = ...,
        select: str = "",
        evaluation: str = "",
        mass: str = "",
    ) -> None: ...

@final
class FittedModel:
    """An immutable, fitted pipeline and model. Picklable and thread-safe."""

    @staticmethod
    def fit(context: Context, sample: Sample, options: FitOptions) -> FittedModel: ...
    @staticmethod
    def load(file: _Path, case_index: int = 0, task_index: int = 0) -> FittedModel:
        """Read a model file, or the model of one task of a results.h5."""

    @staticmethod
    def from_tree(tree: _Tree) -> FittedModel: ...
    def predict(self, context: Context, sample: Sample) -> tuple[_Doubles, _Doubles, str]:
        """Return the class indices or numbers, the scores, and a description of any outliers."""

    def detect_outliers(self, context: Context, sample: Sample) -> dict[str, Any]: ...
    def compute_region_table(self, context: Context, sample: Sample) -> _Doubles: ...
    def find_region_points(
        self, context: Context, sample: Sample, region_index: int
    ) -> list[tuple[list[str], NDArray[np.int64], _Doubles, _Doubles]]:
        """Return the axes, indices, weights and coordinates of each item's points in a region."""

    def run_pipeline(self, context: Context, sample: Sample) -> Sample:
        """Return the items as the predictor sees them, with `output_channels`."""

    def convert_to_data_units(
        self, channel_index: int, axis_index: int, values: ArrayLike
    ) -> tuple[_Doubles, str]:
        """Undo the invertible rescalings of an output axis, and describe those that remain."""

    def save(self, file: _Path, metadata: _Tree | None = None) -> None:
        """Write a model file, which also gets the groups of `metadata`."""

    def to_tree(self) -> _Tree: ...
    @property
    def members(self) -> list[tuple[str, float, float, float]]:
        """The name, weight, score and p-value of each member of an ensemble, then of the whole."""

    @property
    def is_probabilistic(self) -> bool: ...
    @property
    def classes(self) -> list[str]:
        """Empty in regression."""

    @property
    def config(self) -> dict[str, Any]:
        """The resolved seed, dataset, pipeline and model."""

    @property
    def input_channels(self) -> list[Channel]: ...
    @property
    def output_channels(self) -> list[Channel]:
        """The pipeline's output, which is the predictor's input."""

    @property
    def selection(self) -> _Tree:
        """With `select`: the attribute "chosen", and the arrays "settings" and "scores"."""

class _Fold(TypedDict):
    repeat: int
    fold: int
    test_indices: _Indices
    y_true: _Doubles
    y_pred: _Doubles
    scores: _Doubles
    metrics: dict[str, float]

class _CrossValidationResult(TypedDict):
    classes: list[str]
    folds: list[_Fold]
    repeat_metrics: list[dict[str, float]]
    batch_metrics: dict[str, dict[str, float]]

def choose_default_pipeline(
    context: Context, sample: Sample, is_regression: bool = False, is_mass_cytometry: bool = False
) -> str:
    """Return the YAML of the pipeline that `ballast init` writes for the labelled `sample`."""

def cross_validate(
    context: Context, sample: Sample, options: FitOptions
) -> _CrossValidationResult: ...

# Explanations

class _Region(TypedDict):
    channel: str
    axes: list[str]
    shape: str  # such as "box", "ball" or "soft_ball"
    weighting: str
    text: str
    bounds: dict[str, tuple[float, float]]  # of a box, by axis; an open end is infinite
    bound_units: dict[str, str]  # by axis; "" for the data's units
    centre: list[float]  # of a ball
    radius: float | None
    unit: str  # of `centre` and `radius`; "" for the data's units
    parameters: dict[str, list[float]]

class _ExplainedRegion(_Region):
    threshold: float
    importance: float
    effect: str
    description: str
    class_means: dict[str, float]  # empty beyond the most important regions
    effect_size: float  # this and the next two are NaN if not available
    held_out_score: float
    stability: float
    duplicate_of: int | None

class _Attributions(TypedDict):
    class_indices: _Indices
    score_names: list[str]
    base_values: _Doubles
    masses: _Doubles  # (items, regions)
    contributions: _Doubles  # (items, regions)

def has_regions(model: FittedModel) -> bool: ...
def list_regions(model: FittedModel) -> list[_ExplainedRegion]: ...
def list_gates(model: FittedModel) -> list[tuple[str, str, list[str]]]:
    """Return the XML of each region's gate, and the reason if it is omitted."""

def format_gating_ml(gates: Sequence[tuple[str, str, list[str]]]) -> str: ...
def compute_attributions(
    context: Context, model: FittedModel, sample: Sample, class_index: int | None = None
) -> _Attributions: ...

# Transformers

@final
class TransformerOptions:
    def __init__(
        self,
        pipeline: str = "",
        representation: str = "",
        seed: int = ...,
        mass: str = "",
        first_stage_index: int | None = None,
    ) -> None: ...

@final
class FittedTransformer:
    """An immutable pipeline and optional representation. Picklable and thread-safe."""

    @staticmethod
    def fit(context: Context, sample: Sample, options: TransformerOptions) -> FittedTransformer: ...
    @staticmethod
    def fit_transform(
        context: Context, sample: Sample, options: TransformerOptions
    ) -> tuple[FittedTransformer, Sample]: ...
    @staticmethod
    def fit_vectorise(
        context: Context, sample: Sample, options: TransformerOptions
    ) -> tuple[FittedTransformer, _Doubles]: ...
    @staticmethod
    def from_tree(tree: _Tree) -> FittedTransformer: ...
    @staticmethod
    def load(path: _Path, case_index: int = 0) -> FittedTransformer: ...
    def save(self, file: _Path) -> None: ...
    def prepend_stages(self, transformers: list[FittedTransformer]) -> FittedTransformer: ...
    def transform(self, context: Context, sample: Sample) -> Sample: ...
    def compute_diagrams(self, context: Context, sample: Sample) -> Sample: ...
    def vectorise(self, context: Context, sample: Sample) -> _Doubles: ...
    def to_tree(self) -> _Tree: ...
    @property
    def input_channels(self) -> list[Channel]: ...
    @property
    def output_channels(self) -> list[Channel]: ...
    @property
    def diagram_channels(self) -> list[Channel]: ...
    @property
    def feature_names(self) -> list[str]: ...

def compute_content_hashes(context: Context, sample: Sample, mass: str) -> _Indices:
    """Return hashes that are equal for duplicates; 0 for an item that can equal one by chance."""

def prepend_stages(
    context: Context,
    model: FittedModel,
    transformers: list[FittedTransformer],
    training_sample: Sample,
) -> FittedModel:
    """Return the model that applies `transformers`, and then `model`."""

@final
class RegionMassesOptions:
    def __init__(
        self,
        pipeline: str = "",
        boxes: int | None = None,
        balls: int | None = None,
        seed: int = ...,
        mass: str = "",
        half_spaces: int | None = None,
        filters: int | None = None,
        excess: float | None = None,
        categories: str = "",
        category_axes: str = "",
    ) -> None: ...

@final
class RegionMasses:
    """An immutable pipeline and set of regions. Picklable and thread-safe."""

    @staticmethod
    def fit(context: Context, sample: Sample, options: RegionMassesOptions) -> RegionMasses: ...
    @staticmethod
    def fit_transform(
        context: Context, sample: Sample, options: RegionMassesOptions
    ) -> tuple[RegionMasses, _Doubles]: ...
    @staticmethod
    def from_tree(tree: _Tree) -> RegionMasses: ...
    def transform(self, context: Context, sample: Sample) -> _Doubles: ...
    def to_tree(self) -> _Tree: ...
    @property
    def input_channels(self) -> list[Channel]: ...
    @property
    def regions(self) -> list[_Region]: ...
    @property
    def feature_names(self) -> list[str]: ...

# Analyses

class _TestSample(TypedDict):
    item_indices: _Indices  # the items that were tested
    point_counts: dict[str, int]  # by channel, if it was subsampled
    group_size: int  # 0 unless the groups were subsampled

class _PermutationTestResult(TypedDict):
    statistic: float
    statistic_name: str
    design: str
    p_value: float
    null_distribution: _Doubles
    test_sample: _TestSample

def permutation_test(
    context: Context,
    sample: Sample,
    *,
    pipeline: str = "",
    representation: str = "",
    permutations: int = ...,
    seed: int = ...,
    label_type: str = "",
    mass: str = "",
) -> _PermutationTestResult: ...

class _RegionTestResult(TypedDict):
    p_value: float
    design: str
    differing_region_count: int
    regions: list[_Region]
    gates: list[tuple[str, str, list[str]]]
    statistics: _Doubles
    p_values: _Doubles
    is_searched: NDArray[np.int64]
    tested_item_counts: NDArray[np.int64]
    classes: list[str]
    class_means: _Doubles  # (classes, regions)
    test_sample: _TestSample

def region_test(
    context: Context,
    sample: Sample,
    *,
    pipeline: str = "",
    boxes: int | None = None,
    balls: int | None = None,
    half_spaces: int | None = None,
    filters: int | None = None,
    excess: float | None = None,
    categories: str = "",
    category_axes: str = "",
    search: int | None = None,
    level: float | None = None,
    permutations: int = ...,
    seed: int = ...,
    label_type: str = "",
    mass: str = "",
) -> _RegionTestResult: ...

@final
class ClusterOptions:
    def __init__(
        self,
        pipeline: str = "",
        representation: str = "",
        method: str = "",
        clusters: str = "",
        max_clusters: int | None = None,
        restarts: int | None = None,
        components: int | None = None,
        neighbours: str = "",
        threshold: float | None = None,
        references: int | None = None,
        seed: int = ...,
        mass: str = "",
    ) -> None: ...

class _ItemScores(TypedDict):
    clusters: _Indices
    centre_distances: _Doubles  # (items, clusters)
    embedding: _Doubles  # (items, components)
    outlier_scores: _Doubles
    is_outlier: _Indices

class _ClusterResult(_ItemScores):
    medoids: _Indices
    cost: float
    silhouette: float
    cluster_counts: _Indices
    silhouettes: _Doubles
    variance_fractions: _Doubles

@final
class FittedClustering:
    """Immutable clusters, an embedding and outlier scores. Picklable and thread-safe."""

    @staticmethod
    def fit(
        context: Context, sample: Sample, options: ClusterOptions
    ) -> tuple[FittedClustering, _ClusterResult]: ...
    @staticmethod
    def from_tree(tree: _Tree) -> FittedClustering: ...
    def predict(self, context: Context, sample: Sample) -> _ItemScores: ...
    def to_tree(self) -> _Tree: ...

class _FrechetMeans(TypedDict):
    classes: list[str]
    means: Sample
    energies: _Doubles
    distances: _Doubles

def compute_frechet_means(
    context: Context,
    sample: Sample,
    *,
    pipeline: str = "",
    restarts: str = "",
    seed: int = ...,
    label_type: str = "",
    mass: str = "",
) -> _FrechetMeans: ...

class _DiagramBands(TypedDict):
    widths: _Doubles  # (this rank's items, channels)
    diagrams: Sample
    signal: Sample

def compute_diagram_bands(
    context: Context,
    sample: Sample,
    *,
    pipeline: str = "",
    confidence: float | None = None,
    resamples: int | None = None,
    method: str = "",
    seed: int = ...,
    mass: str = "",
) -> _DiagramBands: ...

class _DistanceResult(TypedDict):
    distances: _Doubles  # (this rank's items, the items of all ranks)
    gram: _Doubles | None
    width: float | None
    mean_distance: float

def compute_distances(
    context: Context,
    sample: Sample,
    *,
    against: Sample | None = None,
    pipeline: str = "",
    distance: str = "",
    kernel: str = "",
    width: str = "",
    seed: int = ...,
    mass: str = "",
) -> _DistanceResult: ...

class _ClassMeans(TypedDict):
    classes: list[str]
    feature_names: list[str]
    means: _Doubles  # (classes, features)
    band_half_widths: _Doubles

def compute_class_means(
    context: Context,
    sample: Sample,
    *,
    pipeline: str = "",
    representation: str = "",
    confidence: float | None = None,
    resamples: int | None = None,
    seed: int = ...,
    label_type: str = "",
    mass: str = "",
) -> _ClassMeans: ...
