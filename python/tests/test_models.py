"""The classifiers and regressors."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import ballast
from ballast._models import Classifier, Regressor
from support import QUICK_TREES, list_estimator_classes, make_clouds, make_quick_model

CLOUDS, LABELS = make_clouds()
DIAGRAMS = ballast.Cech().fit_transform(CLOUDS)


def make_trees(**parameters):
    return ballast.TreesClassifier(**{**QUICK_TREES, **parameters})


@pytest.mark.parametrize("model_class", list_estimator_classes(Classifier))
def test_classifier_separates_circles_from_blobs(model_class):
    model = make_quick_model(model_class).fit(DIAGRAMS, LABELS)
    clouds, labels = make_clouds(seed=1)
    diagrams = ballast.Cech().fit_transform(clouds)
    assert model.score(diagrams, labels) > 0.8
    np.testing.assert_array_equal(model.decision_function(diagrams) > 0, model.predict(diagrams))
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(model.predict_proba(diagrams).sum(axis=1), 1)


@pytest.mark.parametrize("model_class", list_estimator_classes(Regressor))
def test_regressor_recovers_the_scale(model_class):
    scales = np.linspace(1, 3, len(CLOUDS))
    clouds = [CLOUDS[0] * scale for scale in scales]
    model = make_quick_model(model_class, pipeline=["cech"])
    model.set_params(**{"rounds": 60} if "rounds" in model.get_params() else {}).fit(clouds, scales)
    assert model.score(clouds, scales) > 0.8


def test_bba_has_no_predict_proba():
    assert not hasattr(ballast.BBAClassifier(), "predict_proba")
    assert not hasattr(make_quick_model(ballast.BBAClassifier).fit(CLOUDS, LABELS), "predict_proba")


@pytest.mark.parametrize(
    "classes",
    [
        np.array([10, -2], dtype=np.int8),
        np.array([2**62 + 1, 2**62]),
        np.array([True, False]),
        np.array([4.0, 1.0]),
        np.array(["10", "9"]),
        np.array(["1", "01"]),
        np.array(["NA", ""]),
        np.array(["\u00e9", "e\u0301"]),
        np.array(["ring", "blob"], dtype=object),
    ],
    ids=repr,
)
def test_labels_round_trip_through_a_model_file(classes, tmp_path):
    y = classes[LABELS]
    fitted = make_trees().fit(CLOUDS, y)
    fitted.save(tmp_path / "model.h5")
    for model in (fitted, ballast.load_model(tmp_path)):
        np.testing.assert_array_equal(model.classes_, np.sort(classes), strict=True)
        np.testing.assert_array_equal(model.predict(CLOUDS), y, strict=True)
        np.testing.assert_array_equal(model.classes_[model.predict_proba(CLOUDS).argmax(axis=1)], y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": None}, "requires y"),
        ({"y": LABELS[1:]}, "inconsistent numbers"),
        ({"y": np.zeros(24)}, "one class"),
        ({"y": LABELS + 0.5}, "continuous"),
        ({"y": np.where(np.arange(24) == 3, np.nan, LABELS)}, "item 3.*NaN"),
        ({"y": pd.Series(["a", "b", None] * 8)}, "item 2.*NaN"),
        ({"y": LABELS, "groups": [1, 2]}, "groups of shape"),
        ({"y": LABELS, "sample_weight": np.r_[1, -1, np.ones(22)]}, "item 1.*weight"),
        ({"y": LABELS, "sample_weight": np.zeros(24)}, "non-zero"),
    ],
)
def test_fit_rejects_invalid_targets(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_trees().fit(CLOUDS, **arguments)


@pytest.mark.parametrize(
    "parameters",
    [
        {"learning_rate": 2},
        {"max_depth": None},
        {"rounds": 1.5},
        {"method": object()},
        {"kind": "points"},
        {"mass": 1},
        {"time_axis": 2},
        {"n_jobs": 0},
        {"random_state": -1},
        {"pipeline": "cech"},
        {"comm": 3},
    ],
    ids=repr,
)
def test_invalid_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=rf"\b{next(iter(parameters))}\b"):
        make_trees(**parameters).fit(CLOUDS, LABELS)


def test_failed_refit_leaves_the_model_unfitted():
    model = make_trees().fit(CLOUDS, LABELS)
    with pytest.raises(ValueError, match="one class"):
        model.fit(CLOUDS, ["a"] * 24)
    with pytest.raises(NotFittedError):
        model.predict(CLOUDS)


def test_sample_weight_shifts_the_prediction():
    X = [CLOUDS[0]] * 20
    y = np.arange(20) % 2
    model = ballast.TreesRegressor(**QUICK_TREES, early_stopping=False, subsample=1)
    prediction = model.fit(X, y, sample_weight=1 + 2 * y).predict(X[:1])
    np.testing.assert_allclose(prediction, 0.75, atol=1e-3)


def test_class_with_zero_weight_has_probability_zero():
    y = np.where(np.arange(24) < 4, -1, LABELS)
    model = make_trees().fit(CLOUDS, y, sample_weight=y >= 0)
    assert model.classes_.tolist() == [-1, 0, 1]
    np.testing.assert_array_equal(model.predict_proba(CLOUDS)[:, 0], 0)
    np.testing.assert_array_equal(model.predict(CLOUDS), LABELS)


def test_unsupported_sample_weight_is_rejected():
    with pytest.raises(ValueError, match="weights"):
        ballast.NearestMeanClassifier().fit(DIAGRAMS, LABELS, sample_weight=1 + LABELS)


def test_class_weight_is_keyed_by_label():
    X, y = [CLOUDS[0]] * 20, np.arange(20) % 2 == 0
    for label in (False, True):
        model = make_trees(class_weight={label: 9}, early_stopping=False).fit(X, y)
        assert model.predict(X[:1]).tolist() == [label]


def test_groups_change_the_early_stopping_split():
    def fit(groups):
        return make_trees().fit(CLOUDS, LABELS, groups=groups).predict_proba(CLOUDS)

    np.testing.assert_array_equal(fit(np.arange(24)), fit(None))
    assert not np.array_equal(fit(np.arange(24) // 4), fit(None))


def test_result_depends_on_random_state_but_not_on_n_jobs():
    def fit(**parameters):
        return make_trees(**parameters).fit(CLOUDS, LABELS).predict_proba(CLOUDS)

    np.testing.assert_array_equal(fit(random_state=3, n_jobs=1), fit(random_state=3, n_jobs=3))
    assert not np.array_equal(fit(random_state=3), fit(random_state=4))


def test_representation_parameter_accepts_a_transformer():
    model = ballast.LogisticClassifier(representation=ballast.PersistenceImage())
    model.set_params(representation__pixels=3).fit(DIAGRAMS, LABELS)
    assert model._model.config["model"]["representation"]["pixels"] == 3


def test_select_reports_the_candidates():
    selection = make_trees(select={"model.max_depth": [1, 2]}).fit(CLOUDS, LABELS).selection_
    assert selection["params"] == [{"model.depth": 1}, {"model.depth": 2}]
    assert selection["best_params"] == selection["params"][np.argmax(selection["scores"])]


def test_regions_are_in_the_units_of_the_raw_items():
    frames = [pd.DataFrame(1000 + 10 * cloud, columns=["CD3", "CD4"]) for cloud in CLOUDS]
    pipeline = make_pipeline(ballast.Arcsinh(), ballast.Standardise(), make_trees())
    regions = pipeline.fit(frames, LABELS)[-1].regions_
    assert regions["importance"].is_monotonic_decreasing
    ends = np.array([end for box in regions["bounds"] for pair in box.values() for end in pair])
    assert (np.abs(ends[np.isfinite(ends)] - 1000) < 60).all()
    assert {axis for box in regions["bounds"] for axis in box} == {"CD3", "CD4"}


def test_regions_have_class_means_of_their_masses():
    model = make_trees().fit(DIAGRAMS, LABELS)
    region = model.regions_.iloc[0]
    masses = np.asarray(model.compute_attributions(DIAGRAMS).masses)[:, 0]
    expected = {str(label): masses[np.asarray(LABELS) == label].mean() for label in model.classes_}
    assert region["class_means"] == pytest.approx(expected)
    assert np.isnan(region["held_out_score"])


def test_gating_ml_has_the_bounds_of_the_regions():
    model = make_trees().fit([1000 + 10 * cloud for cloud in CLOUDS], LABELS)
    (gate,) = ElementTree.fromstring(model.to_gating_ml(top=1)).findall("{*}RectangleGate")
    ends = [
        float(value)
        for dimension in gate.findall("{*}dimension")
        for name, value in dimension.items()
        if name.endswith(("}min", "}max"))
    ]
    expected = np.ravel(list(model.regions_["bounds"][0].values()))
    np.testing.assert_allclose(sorted(ends), np.sort(expected[np.isfinite(expected)]), rtol=0.005)


def test_only_an_ensemble_has_members():
    members = make_quick_model(ballast.EnsembleClassifier).fit(DIAGRAMS, LABELS).members_
    assert members["weight"].drop("ensemble").sum() == pytest.approx(1)
    assert members.loc["ensemble", "validation_score"] > 0.8
    assert not hasattr(make_trees().fit(DIAGRAMS, LABELS), "members_")


def test_model_without_regions_has_no_regions_attribute():
    assert not hasattr(ballast.NearestMeanClassifier().fit(DIAGRAMS, LABELS), "regions_")


def test_attributions_sum_to_the_prediction():
    model = ballast.TreesRegressor(**QUICK_TREES).fit(CLOUDS, LABELS)
    attributions = model.compute_attributions(CLOUDS)
    assert attributions.contributions.shape == (24, len(model.regions_))
    totals = attributions.base_values + attributions.contributions.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(CLOUDS), atol=1e-9)


def test_attributions_explain_the_requested_class():
    y = np.array(["9", "10"])[LABELS]
    model = make_trees().fit(CLOUDS, y)
    np.testing.assert_array_equal(model.compute_attributions(CLOUDS).labels, y)
    attributions = model.compute_attributions(CLOUDS, label="9")
    totals = attributions.base_values + attributions.contributions.sum(axis=1)
    assert totals[y == "9"].min() > totals[y == "10"].max()


@pytest.mark.parametrize("verbose", [False, True])
def test_verbose_prints_progress(verbose, capsys):
    make_trees(verbose=verbose).fit(CLOUDS, LABELS)
    assert capsys.readouterr().err.endswith("TreesClassifier: 100%\n") == verbose
