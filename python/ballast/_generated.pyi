# Generated from the option declarations by `python -m ballast._stubs`. Do not edit.
# fmt: off
# ruff: noqa

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._analyses import ClassMeans, PermutationTestResult, RegionTestResult
from ._diagram_analyses import DiagramBands, FrechetMeans
from ._models import Classifier, Regressor
from ._transformers import DistanceTransformer, PipelineVectoriser, RegionTransformer, StageTransformer, VectorTransformer
from ._unsupervised import Clusterer, Embedder, OutlierDetector

__all__ = [
    "Cech",
    "Rips",
    "Cubical",
    "GraphPersistence",
    "Vertices",
    "Edges",
    "WeisfeilerLehman",
    "Spectrum",
    "SeriesSteps",
    "Fourier",
    "Pixels",
    "DTM",
    "DTMGrid",
    "Downsample",
    "Threshold",
    "HeightFiltration",
    "RadialFiltration",
    "DensityFiltration",
    "DistanceTransform",
    "LocalFeatures",
    "BirthPersistence",
    "PersistenceWeight",
    "InfiniteBars",
    "MostPersistent",
    "Columns",
    "Standardise",
    "Arcsinh",
    "Logicle",
    "Log",
    "Rank",
    "Filter",
    "Merge",
    "Distinct",
    "NormaliseMass",
    "Subsample",
    "Crop",
    "Landscape",
    "GridLandscape",
    "Silhouette",
    "BettiCurve",
    "EulerCurve",
    "PersistenceImage",
    "HeatMap",
    "PersistenceVector",
    "LongestBars",
    "LengthHistogram",
    "Entropy",
    "PersistenceStatistics",
    "Atol",
    "Bottleneck",
    "Wasserstein",
    "SlicedWasserstein",
    "WeightedGaussian",
    "ScaleSpace",
    "Fisher",
    "EnsembleClassifier",
    "EnsembleRegressor",
    "TreesClassifier",
    "TreesRegressor",
    "SparseClassifier",
    "SparseRegressor",
    "RidgeClassifier",
    "RidgeRegressor",
    "BBAClassifier",
    "SmoothClassifier",
    "LogisticClassifier",
    "SVMClassifier",
    "NearestMeanClassifier",
    "RegionMasses",
    "Vectoriser",
    "KMeans",
    "KMedoids",
    "ClassicalMDS",
    "LocalOutlierFactor",
    "permutation_test",
    "region_test",
    "class_means",
    "frechet_mean",
    "confidence_band",
    "pairwise_distances",
]

class Cech(StageTransformer):
    """Persistence of the union of balls around the points of a cloud, in radii."""

    dimensions: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        dimensions: Any = (0, 1),
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Rips(StageTransformer):
    """Vietoris-Rips persistence of a cloud or a distance matrix, in diameters."""

    dimensions: Any
    threshold: float | None
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        dimensions: Any = (0, 1),
        threshold: float | None = None,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Cubical(StageTransformer):
    """Persistence of the level sets of a signal, a 2D image or a volume."""

    dimensions: Any
    sets: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        dimensions: Any = (0, 1),
        sets: Any = 'sublevel',
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class GraphPersistence(StageTransformer):
    """Extended persistence of a function on a graph's vertices."""

    function: Any
    times: Any
    attribute: Any
    parts: Any
    keep_flat: bool
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        function: Any = 'hks',
        times: Any = (10,),
        attribute: Any = None,
        parts: Any = ('Ord0', 'Rel1', 'Ext0', 'Ext1'),
        keep_flat: bool = False,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Vertices(StageTransformer):
    """The vertices of a graph as a counting measure, in the channel `vertices`."""

    times: Any
    degree: bool
    neighbourhood: bool
    attributes: Any
    structure: bool
    one_hot: int
    hops: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        times: Any = (0.1, 10),
        degree: bool = True,
        neighbourhood: bool = False,
        attributes: Any = 'all',
        structure: bool = False,
        one_hot: int = 0,
        hops: Any = None,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Edges(StageTransformer):
    """The edges of a graph as a counting measure, in the channel `edges`."""

    attributes: Any
    degree: bool
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        attributes: Any = 'all',
        degree: bool = True,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class WeisfeilerLehman(StageTransformer):
    """The Weisfeiler-Lehman colours of a graph's vertices as measures on categories, in the channels `depth1_colours`, `depth2_colours`, ... A labelled graph also gives `labels` and `label_pairs`."""

    depth: int
    labels: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        depth: int = 5,
        labels: Any = 'auto',
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Spectrum(StageTransformer):
    """The eigenvalues of a graph's normalised Laplacian, in the channel `spectrum`."""

    probes: int
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        probes: int = 0,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class SeriesSteps(StageTransformer):
    """The steps of a series as a cloud, in the channel `steps`."""

    differences: Any
    delays: Any
    time: bool
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        differences: Any = None,
        delays: Any = None,
        time: bool = False,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Fourier(StageTransformer):
    """The square roots of the Fourier amplitudes of a series, as a series over frequency in the channel `frequencies`."""

    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Pixels(StageTransformer):
    """The pixels of an image, weighted by intensity, in the channel `pixels`."""

    axes: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        axes: Any = ('row', 'column'),
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class DTM(StageTransformer):
    """Appends the distance to the measure to each point as an additional coordinate."""

    neighbours: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        neighbours: Any = (10,),
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class DTMGrid(StageTransformer):
    """The distance to the measure on a grid: an image, for `cubical`."""

    neighbours: Any
    nodes: int
    range: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        neighbours: Any = (10,),
        nodes: int = 48,
        range: Any = None,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Downsample(StageTransformer):
    """Shrinks a large image by averaging, and keeps its aspect ratio."""

    pixels: int
    channels: Any
    prefix: Any
    def __init__(
        self,
        pixels: int,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Threshold(StageTransformer):
    """The binary image `mask`: 1 on the foreground, and 0 elsewhere."""

    level: Any
    foreground: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        level: Any = 'otsu',
        foreground: Any = 'above',
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class HeightFiltration(StageTransformer):
    """The height of the foreground of a mask: the images `height1`..., for `cubical`."""

    directions: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        directions: Any = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)),
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class RadialFiltration(StageTransformer):
    """The distance of the foreground of a mask from a centre: the images `radial1`..., for `cubical`."""

    centres: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        centres: Any = ((0.25, 0.25), (0.25, 0.5), (0.25, 0.75), (0.5, 0.25), (0.5, 0.5), (0.5, 0.75), (0.75, 0.25), (0.75, 0.5), (0.75, 0.75)),
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class DensityFiltration(StageTransformer):
    """The number of foreground pixels near each pixel of a mask: the image `density`."""

    radius: float
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        radius: float = 3,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class DistanceTransform(StageTransformer):
    """The Euclidean distance transform of a mask: the image `distance`."""

    to: Any
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        to: Any = 'boundary',
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class LocalFeatures(StageTransformer):
    """The pixels of an image as the cloud `local`, of mass 1, with their position, value and derivatives as coordinates."""

    features: Any
    scales: Any
    position: bool
    axes: Any
    stride: int
    points: int
    from_: Any
    keep: bool
    prefix: Any
    def __init__(
        self,
        *,
        features: Any = ('value', 'gradient'),
        scales: Any = (0,),
        position: bool = True,
        axes: Any = ('row', 'column'),
        stride: int = 1,
        points: int = 4096,
        from_: Any = None,
        keep: bool = False,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class BirthPersistence(StageTransformer):
    """Moves each point from (birth, death) to (birth, death - birth)."""

    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class PersistenceWeight(StageTransformer):
    """Weights each point by its persistence. An infinite bar gets the weight of the longest finite bar."""

    power: float
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        power: float = 1,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class InfiniteBars(StageTransformer):
    """Drops the infinite bars, or caps them at a finite death."""

    cap: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        cap: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class MostPersistent(StageTransformer):
    """Keeps the longest bars. Weights count as multiplicities."""

    points: int
    channels: Any
    prefix: Any
    def __init__(
        self,
        points: int,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Columns(StageTransformer):
    """Selects or drops coordinates by name."""

    pick: Any
    drop: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        pick: Any = None,
        drop: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Standardise(StageTransformer):
    """Scales each coordinate to mean 0 and variance 1 over the training items, ignoring outliers."""

    channels: Any
    def __init__(
        self,
        *,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Arcsinh(StageTransformer):
    """Replaces x by arcsinh(x / cofactor): linear near 0, logarithmic far from it."""

    cofactor: float
    columns: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        cofactor: float = 5,
        columns: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Logicle(StageTransformer):
    """Applies the logicle (biexponential) scale of flow cytometry, as Gating-ML defines it."""

    top: float
    width: float
    decades: float
    negative_decades: float
    columns: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        top: float = 262144,
        width: float = 0.5,
        decades: float = 4.5,
        negative_decades: float = 0,
        columns: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Log(StageTransformer):
    """Replaces x by the natural logarithm of x + offset."""

    offset: float
    columns: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        offset: float = 0,
        columns: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Rank(StageTransformer):
    """Replaces each coordinate by its quantile within the item. This removes any increasing distortion of an axis, such as a batch's gain, but also every difference between the items' marginal distributions."""

    columns: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        columns: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Filter(StageTransformer):
    """Keeps the points that satisfy every condition, such as a gate for live single cells. Fractions are then of the kept points."""

    bounds: Any
    ratios: Any
    polygons: Any
    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        bounds: Any = None,
        ratios: Any = None,
        polygons: Any = None,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Merge(StageTransformer):
    """Sums several channels into one: by default, all the diagrams."""

    channels: Any
    into: Any
    keep: bool
    def __init__(
        self,
        *,
        channels: Any = None,
        into: Any = 'diagram',
        keep: bool = False,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Distinct(StageTransformer):
    """Counts each distinct point once."""

    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class NormaliseMass(StageTransformer):
    """Scales each measure to total mass 1."""

    channels: Any
    prefix: Any
    def __init__(
        self,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Subsample(StageTransformer):
    """Keeps a random subset of the points, and scales it to the same total mass."""

    points: int
    channels: Any
    prefix: Any
    def __init__(
        self,
        points: int,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Crop(StageTransformer):
    """Keeps the start of a series, and scales it to the same total mass."""

    steps: int
    channels: Any
    prefix: Any
    def __init__(
        self,
        steps: int,
        *,
        channels: Any = None,
        prefix: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Landscape(DistanceTransformer):
    """Transforms items into distances, not vectors. The exact persistence landscape. Its vector is the integral of each level."""

    levels: Any
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        levels: Any = 'all',
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class GridLandscape(VectorTransformer):
    """The first levels of the landscape, on a grid."""

    levels: int
    nodes: int
    range: Any
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        levels: int = 5,
        nodes: int = 100,
        range: Any = 'auto',
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Silhouette(VectorTransformer):
    """The weighted mean of the tent functions of the bars."""

    power: float
    nodes: int
    range: Any
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        power: float = 1,
        nodes: int = 100,
        range: Any = 'auto',
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class BettiCurve(VectorTransformer):
    """The number of bars alive at each filtration value, including infinite bars."""

    nodes: int
    range: Any
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        nodes: int = 100,
        range: Any = 'auto',
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class EulerCurve(VectorTransformer):
    """The Betti curves of the even homology dimensions minus those of the odd ones."""

    nodes: int
    range: Any
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        nodes: int = 100,
        range: Any = 'auto',
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class PersistenceImage(VectorTransformer):
    """The persistence image: a heat map over birth and persistence."""

    pixels: int
    x: Any
    y: Any
    bandwidth: Any
    kernel_size: int | None
    filter: Any
    power: float
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        pixels: int = 20,
        x: Any = 'auto',
        y: Any = 'auto',
        bandwidth: Any = 'auto',
        kernel_size: int | None = None,
        filter: Any = None,
        power: float = 1,
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class HeatMap(VectorTransformer):
    """The sum of a kernel centred on each point, over birth and death."""

    pixels: int
    x: Any
    y: Any
    bandwidth: Any
    kernel_size: int | None
    filter: Any
    power: float
    p: Any
    mirrored: bool
    erase_below_diagonal: bool
    channels: Any
    def __init__(
        self,
        *,
        pixels: int = 20,
        x: Any = 'auto',
        y: Any = 'auto',
        bandwidth: Any = 'auto',
        kernel_size: int | None = None,
        filter: Any = None,
        power: float = 1,
        p: Any = 2,
        mirrored: bool = False,
        erase_below_diagonal: bool = False,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class PersistenceVector(VectorTransformer):
    """The largest distances between pairs of bars, each capped by their distances to the diagonal."""

    length: int
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        length: int = 20,
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class LongestBars(VectorTransformer):
    """The lengths of the longest bars."""

    length: int
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        length: int = 20,
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class LengthHistogram(VectorTransformer):
    """The histogram of the bar lengths."""

    bins: int
    range: Any
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        bins: int = 20,
        range: Any = 'auto',
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Entropy(VectorTransformer):
    """The entropy of the normalised bar lengths."""

    p: Any
    channels: Any
    def __init__(
        self,
        *,
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class PersistenceStatistics(VectorTransformer):
    """38 statistics of the births, deaths, midpoints and lengths of the bars."""

    p: Any
    channels: Any
    def __init__(
        self,
        *,
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Atol(VectorTransformer):
    """The mass near each of a set of k-means centres. Accepts any measure."""

    centres: int
    p: Any
    channels: Any
    def __init__(
        self,
        *,
        centres: int = 20,
        p: Any = 2,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Bottleneck(DistanceTransformer):
    """Transforms items into distances, not vectors. The diagram itself, under the bottleneck distance."""

    channels: Any
    def __init__(
        self,
        *,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class Wasserstein(DistanceTransformer):
    """Transforms items into distances, not vectors. The diagram itself, under the Wasserstein distance. Large, dense diagrams require Hera."""

    p: Any
    ground: Any
    error: float
    channels: Any
    def __init__(
        self,
        *,
        p: Any = 1,
        ground: Any = inf,
        error: float = 1e-06,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class SlicedWasserstein(DistanceTransformer):
    """Transforms items into distances, not vectors. The mean cost of matching the projections of the diagrams onto lines."""

    directions: int
    cells: int | None
    channels: Any
    def __init__(
        self,
        *,
        directions: int = 10,
        cells: int | None = None,
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class WeightedGaussian(DistanceTransformer):
    """Transforms items into distances, not vectors. The embedding of the persistence weighted Gaussian kernel."""

    bandwidth: Any
    power: float
    weight: Any
    channels: Any
    def __init__(
        self,
        *,
        bandwidth: Any = 'auto',
        power: float = 1,
        weight: Any = 'power',
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class ScaleSpace(DistanceTransformer):
    """Transforms items into distances, not vectors. The embedding of the persistence scale-space kernel."""

    bandwidth: Any
    channels: Any
    def __init__(
        self,
        *,
        bandwidth: Any = 'auto',
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class Fisher(DistanceTransformer):
    """Transforms items into distances, not vectors. The persistence Fisher distance between smoothed diagrams."""

    bandwidth: Any
    support: Any
    channels: Any
    def __init__(
        self,
        *,
        bandwidth: Any = 'auto',
        support: Any = 'plane',
        channels: Any = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None: ...

class EnsembleClassifier(Classifier):
    """A sparse model, ridge and trees on the same masses in regions, weighted by their out-of-sample loss. Supports classification, with calibrated probabilities, and regression."""

    max_regions: Any
    box_search: Any
    forest_trees: Any
    boosting_rounds: Any
    boxes: Any
    balls: Any
    half_spaces: Any
    filters: Any
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    sides: int
    windows: Any
    thresholds: Any
    def __init__(
        self,
        *,
        max_regions: Any = 'auto',
        box_search: Any = 'auto',
        forest_trees: Any = 'auto',
        boosting_rounds: Any = 'auto',
        boxes: Any = 'auto',
        balls: Any = 'auto',
        half_spaces: Any = 'auto',
        filters: Any = 'auto',
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        sides: int = 3,
        windows: Any = None,
        thresholds: Any = 63,
        pipeline: Sequence[Any] | str | None = 'auto',
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class EnsembleRegressor(Regressor):
    """A sparse model, ridge and trees on the same masses in regions, weighted by their out-of-sample loss. Supports classification, with calibrated probabilities, and regression."""

    max_regions: Any
    box_search: Any
    forest_trees: Any
    boosting_rounds: Any
    boxes: Any
    balls: Any
    half_spaces: Any
    filters: Any
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    sides: int
    windows: Any
    thresholds: Any
    def __init__(
        self,
        *,
        max_regions: Any = 'auto',
        box_search: Any = 'auto',
        forest_trees: Any = 'auto',
        boosting_rounds: Any = 'auto',
        boxes: Any = 'auto',
        balls: Any = 'auto',
        half_spaces: Any = 'auto',
        filters: Any = 'auto',
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        sides: int = 3,
        windows: Any = None,
        thresholds: Any = 63,
        pipeline: Sequence[Any] | str | None = 'auto',
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class TreesClassifier(Classifier):
    """Gradient-boosted trees or a forest whose features are the masses in regions. Supports classification, with calibrated probabilities, and regression."""

    method: Any
    rounds: int
    early_stopping: bool
    learning_rate: float
    max_depth: Any
    subsample: Any
    columns: Any
    l2: Any
    least_weight: float
    class_weight: Any
    boxes: int
    balls: int
    half_spaces: int
    filters: int
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    sides: int
    windows: Any
    refinements: int
    search: int
    thresholds: Any
    representation: Any
    def __init__(
        self,
        *,
        method: Any = 'boosting',
        rounds: int = 400,
        early_stopping: bool = True,
        learning_rate: float = 0.06,
        max_depth: Any = 'auto',
        subsample: Any = 'auto',
        columns: Any = 'auto',
        l2: Any = 'auto',
        least_weight: float = 0.1,
        class_weight: Any = None,
        boxes: int = 4000,
        balls: int = 0,
        half_spaces: int = 0,
        filters: int = 0,
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        sides: int = 3,
        windows: Any = None,
        refinements: int = 1,
        search: int = 0,
        thresholds: Any = 63,
        representation: Any = None,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class TreesRegressor(Regressor):
    """Gradient-boosted trees or a forest whose features are the masses in regions. Supports classification, with calibrated probabilities, and regression."""

    method: Any
    rounds: int
    early_stopping: bool
    learning_rate: float
    max_depth: Any
    subsample: Any
    columns: Any
    l2: Any
    least_weight: float
    boxes: int
    balls: int
    half_spaces: int
    filters: int
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    sides: int
    windows: Any
    refinements: int
    search: int
    thresholds: Any
    representation: Any
    def __init__(
        self,
        *,
        method: Any = 'boosting',
        rounds: int = 400,
        early_stopping: bool = True,
        learning_rate: float = 0.06,
        max_depth: Any = 'auto',
        subsample: Any = 'auto',
        columns: Any = 'auto',
        l2: Any = 'auto',
        least_weight: float = 0.1,
        boxes: int = 4000,
        balls: int = 0,
        half_spaces: int = 0,
        filters: int = 0,
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        sides: int = 3,
        windows: Any = None,
        refinements: int = 1,
        search: int = 0,
        thresholds: Any = 63,
        representation: Any = None,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class SparseClassifier(Classifier):
    """A linear or logistic model on the square roots of the masses in a few regions, which are selected among random candidates; boxes are also found by search. Supports classification, with calibrated probabilities, and regression."""

    max_regions: int
    early_stopping: bool
    sides: int
    boxes: Any
    balls: Any
    half_spaces: Any
    filters: Any
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    windows: Any
    balanced: bool
    def __init__(
        self,
        *,
        max_regions: int = 10,
        early_stopping: bool = True,
        sides: int = 6,
        boxes: Any = 'auto',
        balls: Any = 'auto',
        half_spaces: Any = 'auto',
        filters: Any = 'auto',
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        windows: Any = None,
        balanced: bool = False,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class SparseRegressor(Regressor):
    """A linear or logistic model on the square roots of the masses in a few regions, which are selected among random candidates; boxes are also found by search. Supports classification, with calibrated probabilities, and regression."""

    max_regions: int
    early_stopping: bool
    sides: int
    boxes: Any
    balls: Any
    half_spaces: Any
    filters: Any
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    windows: Any
    balanced: bool
    def __init__(
        self,
        *,
        max_regions: int = 10,
        early_stopping: bool = True,
        sides: int = 6,
        boxes: Any = 'auto',
        balls: Any = 'auto',
        half_spaces: Any = 'auto',
        filters: Any = 'auto',
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        windows: Any = None,
        balanced: bool = False,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class RidgeClassifier(Classifier):
    """Ridge regression on the masses in many random regions, linear or with a kernel. Supports classification, with calibrated probabilities, and regression."""

    kernel: Any
    penalty: Any
    max_exact_items: int
    landmarks: int
    boxes: Any
    balls: Any
    half_spaces: Any
    filters: Any
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    sides: int
    windows: Any
    thresholds: Any
    def __init__(
        self,
        *,
        kernel: Any = 'auto',
        penalty: Any = 'auto',
        max_exact_items: int = 5000,
        landmarks: int = 1500,
        boxes: Any = 'auto',
        balls: Any = 'auto',
        half_spaces: Any = 'auto',
        filters: Any = 'auto',
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        sides: int = 3,
        windows: Any = None,
        thresholds: Any = 63,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class RidgeRegressor(Regressor):
    """Ridge regression on the masses in many random regions, linear or with a kernel. Supports classification, with calibrated probabilities, and regression."""

    kernel: Any
    penalty: Any
    max_exact_items: int
    landmarks: int
    boxes: Any
    balls: Any
    half_spaces: Any
    filters: Any
    excess: float
    categories: Any
    category_axes: Any
    weightings: Any
    lines: int
    sides: int
    windows: Any
    thresholds: Any
    def __init__(
        self,
        *,
        kernel: Any = 'auto',
        penalty: Any = 'auto',
        max_exact_items: int = 5000,
        landmarks: int = 1500,
        boxes: Any = 'auto',
        balls: Any = 'auto',
        half_spaces: Any = 'auto',
        filters: Any = 'auto',
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        weightings: Any = ('mass', 'persistence'),
        lines: int = 40,
        sides: int = 3,
        windows: Any = None,
        thresholds: Any = 63,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class BBAClassifier(Classifier):
    """The best balls aggregator: AdaBoost over decision stumps on the mass in a region, each found by exhaustive search."""

    regions: Any
    rounds: int
    centres: Any
    centre_count: int
    centres_per_round: int
    radii: Any
    thresholds: Any
    subsample: float
    search: int
    multiclass: Any
    half_spaces: int
    filters: int
    excess: float
    categories: Any
    category_axes: Any
    def __init__(
        self,
        *,
        regions: Any = 'balls',
        rounds: int = 20,
        centres: Any = 'kmeans',
        centre_count: int = 200,
        centres_per_round: int = 100,
        radii: Any = 20,
        thresholds: Any = 255,
        subsample: float = 1,
        search: int = 0,
        multiclass: Any = 'one_versus_one',
        half_spaces: int = 0,
        filters: int = 0,
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class SmoothClassifier(Classifier):
    """AdaBoost over soft balls, whose centre, radius, scale and threshold are found by stochastic gradient descent."""

    rounds: int
    restarts: int
    steps: int
    batch: int
    learning_rate: float
    multiclass: Any
    def __init__(
        self,
        *,
        rounds: int = 10,
        restarts: int = 6,
        steps: int = 60,
        batch: int = 32,
        learning_rate: float = 0.08,
        multiclass: Any = 'one_versus_one',
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class LogisticClassifier(Classifier):
    """One-versus-all logistic regression on standardised feature vectors. Requires LIBLINEAR."""

    representation: Any
    penalty: Any
    cost: float
    def __init__(
        self,
        *,
        representation: Any = 'image',
        penalty: Any = 'l2',
        cost: float = 1,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class SVMClassifier(Classifier):
    """A one-versus-one support vector machine on any representation. The model stores its support vectors as items. Requires LIBSVM."""

    representation: Any
    kernel: Any
    widths: Any
    costs: Any
    folds: int
    def __init__(
        self,
        *,
        representation: Any = 'sliced_wasserstein',
        kernel: Any = 'auto',
        widths: Any = (4, 1, 0.25),
        costs: Any = (1, 10, 100, 1000),
        folds: int = 3,
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class NearestMeanClassifier(Classifier):
    """A nearest-centroid classifier: predicts the class whose mean vector is nearest in Euclidean distance."""

    representation: Any
    def __init__(
        self,
        *,
        representation: Any = 'grid_landscape',
        pipeline: Sequence[Any] | str | None = None,
        select: Mapping[str, Sequence[Any]] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class RegionMasses(RegionTransformer):
    """The feature matrix: the mass of each item in each of a set of random regions."""

    boxes: int
    balls: int
    half_spaces: int
    filters: int
    excess: float
    categories: Any
    category_axes: Any
    def __init__(
        self,
        *,
        boxes: int = 1000,
        balls: int = 0,
        half_spaces: int = 0,
        filters: int = 0,
        excess: float = 0.2,
        categories: Any = 'auto',
        category_axes: Any = None,
        pipeline: Sequence[Any] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class Vectoriser(PipelineVectoriser):
    """Stages and a representation with vectors, as one transformer of raw items."""

    representation: Any
    def __init__(
        self,
        *,
        representation: Any = 'grid_landscape',
        pipeline: Sequence[Any] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class KMeans(Clusterer):
    """Clusters the items by k-means, in any representation."""

    n_clusters: Any
    max_clusters: int
    n_init: int
    representation: Any
    references: int
    def __init__(
        self,
        *,
        n_clusters: Any = 'auto',
        max_clusters: int = 10,
        n_init: int = 10,
        representation: Any = None,
        references: int = 1000,
        pipeline: Sequence[Any] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class KMedoids(Clusterer):
    """Clusters the items by k-medoids, in any representation."""

    n_clusters: Any
    max_clusters: int
    n_init: int
    representation: Any
    references: int
    def __init__(
        self,
        *,
        n_clusters: Any = 'auto',
        max_clusters: int = 10,
        n_init: int = 10,
        representation: Any = None,
        references: int = 1000,
        pipeline: Sequence[Any] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class ClassicalMDS(Embedder):
    """Embeds the items by classical multidimensional scaling, in any representation."""

    n_components: int
    representation: Any
    references: int
    def __init__(
        self,
        *,
        n_components: int = 2,
        representation: Any = None,
        references: int = 1000,
        pipeline: Sequence[Any] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

class LocalOutlierFactor(OutlierDetector):
    """Scores the items by the density of their neighbours, in any representation."""

    n_neighbors: Any
    threshold: float
    representation: Any
    references: int
    def __init__(
        self,
        *,
        n_neighbors: Any = 'auto',
        threshold: float = 2,
        representation: Any = None,
        references: int = 1000,
        pipeline: Sequence[Any] | None = None,
        kind: str = 'auto',
        mass: str = 'auto',
        time_axis: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        comm: Any = None,
    ) -> None: ...

def permutation_test(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    covariates: Any = None,
    batches: Any = None,
    representation: Any = 'landscape',
    permutations: int = 999,
    label_type: Any = 'auto',
    pipeline: Sequence[Any] | None = None,
    kind: str = 'auto',
    mass: str = 'auto',
    time_axis: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    comm: Any = None,
) -> PermutationTestResult:
    """Tests whether the classes differ: by the distance between their means or, for a representation without means, by the energy distance. A numeric label is tested for association."""

def region_test(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    covariates: Any = None,
    batches: Any = None,
    boxes: int = 1000,
    balls: int = 0,
    half_spaces: int = 0,
    filters: int = 0,
    excess: float = 0.2,
    categories: Any = 'auto',
    category_axes: Any = None,
    search: int = 3,
    level: float = 0.05,
    permutations: int = 999,
    label_type: Any = 'auto',
    pipeline: Sequence[Any] | None = None,
    kind: str = 'auto',
    mass: str = 'auto',
    time_axis: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    comm: Any = None,
) -> RegionTestResult:
    """Tests in which regions the classes' masses differ, or the mass correlates with a numeric label, controlling the family-wise error rate."""

def class_means(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    representation: Any = 'grid_landscape',
    confidence: float = 0.95,
    resamples: int = 1000,
    label_type: Any = 'auto',
    pipeline: Sequence[Any] | None = None,
    kind: str = 'auto',
    mass: str = 'auto',
    time_axis: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    comm: Any = None,
) -> ClassMeans:
    """Computes each class's mean vector, with a bootstrap confidence band."""

def frechet_mean(
    X: Any,
    y: Any = None,
    *,
    restarts: Any = 'auto',
    label_type: Any = 'auto',
    pipeline: Sequence[Any] | None = None,
    kind: str = 'auto',
    mass: str = 'auto',
    time_axis: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    comm: Any = None,
) -> FrechetMeans:
    """Computes the diagram with the least mean squared 2-Wasserstein distance to the diagrams of each class. Needs no labels."""

def confidence_band(
    X: Any,
    *,
    confidence: float = 0.95,
    resamples: int = 200,
    method: Any = 'auto',
    pipeline: Sequence[Any] | None = None,
    kind: str = 'auto',
    mass: str = 'auto',
    time_axis: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    comm: Any = None,
) -> DiagramBands:
    """Separates signal from noise in the diagrams of each cloud, by a bootstrap of its points. Needs no labels."""

def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: Any = 'bottleneck',
    *,
    pipeline: Sequence[Any] | None = None,
    kind: str = 'auto',
    mass: str = 'auto',
    time_axis: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    comm: Any = None,
    **metric_options: Any,
) -> NDArray[np.float64]:
    """Computes the distances between the items of `X`, or from them to those of `Y`."""
