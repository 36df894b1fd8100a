"""`pipeline="auto"`: the kind of the items, and the stages of `ballast init`."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.spatial.distance import pdist, squareform
from sklearn.pipeline import make_pipeline

import ballast
from ballast._input import read_items
from support import QUICK_TREES, make_clouds, make_graphs, to_plain

CLOUDS, LABELS = make_clouds(12)
GRAPHS = make_graphs(12)[0]
DIAGRAMS = to_plain(ballast.Cech().fit_transform(CLOUDS))


def make_arrays(*shapes):
    return [np.random.default_rng(0).normal(size=shape) for shape in shapes]


def make_model(**parameters):
    return ballast.TreesClassifier(**QUICK_TREES, pipeline="auto", **parameters)


def infer_kind(X, **parameters):
    return (
        read_items(X, make_model(**parameters)._make_read_options()).columns.layout.channels[0].kind
    )


@pytest.mark.parametrize(
    ("X", "expected"),
    [
        (CLOUDS, "cloud"),
        (make_arrays((200, 8), (200, 8)), "cloud"),
        (make_arrays((20, 8), (21, 8)), "cloud"),
        ([pd.DataFrame(cloud, columns=["a", "b"]) for cloud in CLOUDS], "cloud"),
        (DIAGRAMS, "diagram"),
        ([h0 for h0, _ in DIAGRAMS], "diagram"),
        (make_arrays(30, 40), "series"),
        (make_arrays(30, 30), "series"),
        (make_arrays((5, 30))[0], "series"),
        (make_arrays((5, 3, 30))[0], "series"),
        (make_arrays((9, 12), (9, 15)), "series"),
        (make_arrays((5, 8, 8))[0], "image"),
        (make_arrays((20, 30), (25, 21)), "image"),
        (make_arrays((5, 6, 7), (5, 6, 7)), "image"),
        ([squareform(pdist(cloud)) for cloud in CLOUDS], "distances"),
        (GRAPHS, "graph"),
        (list(map(nx.to_numpy_array, GRAPHS)), "graph"),
    ],
)
def test_unambiguous_kind_is_inferred(X, expected):
    assert infer_kind(X) == expected


@pytest.mark.parametrize(
    ("X", "kind"),
    [
        (make_arrays((20, 30), (20, 30)), "image"),
        (make_arrays((30, 20), (30, 20)), "cloud"),
        ([np.corrcoef(array) for array in make_arrays((6, 9), (6, 9))], "image"),
        ([h1 for _, h1 in DIAGRAMS], "diagram"),
    ],
)
def test_ambiguous_kind_requires_the_keyword(X, kind):
    with pytest.raises(ValueError, match="pass kind="):
        infer_kind(X)
    assert infer_kind(X, kind=kind) == kind


def test_point_count_that_depends_on_the_label_is_equalised():
    clouds, labels = make_clouds(24, point_count=60)
    clouds = [cloud[: 20 + 40 * label] for cloud, label in zip(clouds, labels, strict=True)]
    assert make_model().fit(clouds, labels).pipeline_[0] == {"type": "subsample", "points": 20}


def test_isotope_columns_select_the_cofactor_of_mass_cytometry():
    frames = [pd.DataFrame(cloud, columns=["Nd142Di", "Nd143Di"]) for cloud in CLOUDS]
    assert make_model().fit(frames, LABELS).pipeline_[0]["type"] == "arcsinh"


def test_clouds_from_a_transformer_get_no_further_stage():
    assert make_pipeline(ballast.Arcsinh(), make_model()).fit(CLOUDS, LABELS)[-1].pipeline_ == []


def test_to_config_chooses_the_stages_for_the_dataset():
    dataset = ballast.load_dataset(type="orbits", per_class=4, points=20)
    actual = yaml.safe_load(ballast.to_config(make_model(), dataset))["pipeline"]
    expected = make_model().fit(dataset.items, dataset.labels).pipeline_
    assert [stage["type"] for stage in actual] == [stage["type"] for stage in expected] != []


def test_to_config_requires_items():
    with pytest.raises(ValueError, match="fit the estimator first"):
        ballast.to_config(make_model())
