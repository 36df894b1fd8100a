"""The stages, readers and exports for cytometry."""

import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import ballast
from support import QUICK_TREES

ROOT = Path(__file__).parents[2]
DATA = ROOT / "configs" / "examples" / "data"


@pytest.fixture(scope="module")
def study():
    return ballast.load_dataset(DATA / "flow" / "samples.csv")


@pytest.fixture(scope="module")
def model(study):
    stages = [ballast.Filter(bounds={"FSC-A": (40000, None)}), ballast.Logicle()]
    return ballast.TreesClassifier(pipeline=stages, **QUICK_TREES).fit(study.items, study.labels)


def test_predict_warns_only_about_outlier(study, model):
    debris = ballast.load_dataset(DATA / "flow-new").items[0]
    with warnings.catch_warnings(action="error"):
        model.predict(study.items)
    with pytest.warns(ballast.OutlierWarning, match=r"1 of 2 items.*item 1 \(in point count\)"):
        model.predict([study.items[0], debris])
    table = model.detect_outliers([study.items[0], debris])
    assert table["is_outlier"].tolist() == [False, True]
    assert table["point_count"].tolist() == [250, 250]


def test_region_points_are_input_rows_and_sum_to_table(study, model):
    points = model.find_region_points(study.items, 0)
    assert len(points) > 0
    rows = [study.items[item][point] for item, point in points[["item", "point"]].to_numpy()]
    np.testing.assert_array_equal(points.iloc[:, 3:], rows)
    masses = np.bincount(points["item"], points["weight"], minlength=len(study.items))
    np.testing.assert_allclose(masses, model.compute_region_table(study.items)["region_1"], 1e-6)


def test_gating_ml_has_filter_as_parent(model):
    gates = [e for e in ElementTree.fromstring(model.to_gating_ml(2)) if e.tag.endswith("Gate")]
    assert [list(gate.attrib.values()) for gate in gates] == [
        ["filter_1"],
        ["region_1", "filter_1"],
        ["region_2", "filter_1"],
    ]


def test_load_dataset_recognises_anndata():
    data = ballast.load_dataset(ROOT / "tests" / "fixtures" / "anndata" / "cells.h5ad")
    assert [item.shape for item in data.items] == [(6, 3)] * 4
    np.testing.assert_array_equal(data.items[0][1], [7, 7.25, 0])
