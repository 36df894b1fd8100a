"""The classifiers that accuracy.py runs beside Ballast, each with its library's defaults."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import ballast

Array = NDArray[Any]

# The filter length of the ROCKET family.
MIN_SERIES_LENGTH = 9
WEISFEILER_LEHMAN_DEPTH = 5


class Peer(NamedTuple):
    name: str
    # Maps all items to an array that is indexed by item. It does not see the labels.
    make_features: Callable[[Sequence[Any]], Array]
    make_classifier: Callable[[int], Any]  # from a seed
    is_kernel: bool = False  # the features are a Gram matrix


def stack_series(items: Sequence[Array]) -> Array:
    """Returns an array of shape (item, dimension, time). Short series repeat their last value."""
    length = max(MIN_SERIES_LENGTH, *map(len, items))
    return np.stack([np.pad(item, ((0, length - len(item)), (0, 0)), "edge").T for item in items])


def flatten_series(items: Sequence[Array]) -> Array:
    return stack_series(items).reshape(len(items), -1)


def flatten_images(items: Sequence[Array]) -> Array:
    return np.stack(items).reshape(len(items), -1)


def compute_quantiles(items: Sequence[Any]) -> Array:
    """Returns the mean and seven quantiles of each axis of each channel."""

    def summarise(points: Array) -> Array:
        finite = points[np.isfinite(points).all(axis=1)]
        if len(finite) == 0:
            finite = np.zeros((1, points.shape[1]))
        quantiles = np.quantile(finite, [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], axis=0)
        return np.append(quantiles, finite.mean(axis=0))

    channel_lists = [item if isinstance(item, list) else [item] for item in items]
    return np.array([np.concatenate(list(map(summarise, item))) for item in channel_lists])


def compute_weisfeiler_lehman_gram(graphs: Sequence[Any]) -> Array:
    """Returns the normalised subtree kernel, from the vertex labels or else the degrees."""

    def mix(values: Array) -> Array:
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
        return np.asarray((values ^ (values >> np.uint64(29))) + np.uint64(1))

    def list_colours(graph: Any) -> list[int]:
        edges = np.concatenate([graph.edges, graph.edges[:, ::-1]]).astype(np.intp)
        axes = list(graph.channel.axes)
        degrees = np.bincount(edges[:, 0], minlength=graph.vertex_count)
        labels = graph.attributes[:, axes.index("label")] if "label" in axes else degrees
        levels = [mix(labels.astype(np.int64).view(np.uint64))]
        for _ in range(WEISFEILER_LEHMAN_DEPTH):
            sums = levels[-1].copy()
            np.add.at(sums, edges[:, 0], mix(levels[-1])[edges[:, 1]])
            levels.append(mix(mix(sums)))
        return list(np.concatenate(levels).tolist())

    counts = normalize(CountVectorizer(analyzer=list_colours).fit_transform(graphs))
    return np.asarray((counts @ counts.T).toarray())


def make_forest(seed: int) -> Any:
    return RandomForestClassifier(random_state=seed)


def make_rocket_peer(name: str) -> Peer:
    from aeon.classification import convolution_based

    classifier_type = getattr(convolution_based, f"{name}Classifier")
    return Peer(name, stack_series, lambda seed: classifier_type(random_state=seed))


def make_ridge(seed: int) -> Any:
    return ballast.RidgeClassifier(pipeline="auto", kind="series", random_state=seed, n_jobs=1)


def list_peers(kind: str) -> list[Peer]:
    if kind == "series":
        forest = Peer("forest on values", flatten_series, make_forest)
        # Timed like the peers: from arrays in memory to predictions.
        ridge = Peer("Ballast ridge in Python", stack_series, make_ridge)
        return [ridge, make_rocket_peer("MiniRocket"), make_rocket_peer("MultiRocket"), forest]
    if kind == "graph":
        gram = compute_weisfeiler_lehman_gram
        return [Peer("WL kernel", gram, lambda _: SVC(C=10, kernel="precomputed"), is_kernel=True)]
    if kind == "image":
        return [Peer("forest on pixels", flatten_images, make_forest)]
    return [Peer("forest on quantiles", compute_quantiles, make_forest)]
