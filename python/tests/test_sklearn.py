"""scikit-learn's estimator checks and meta-estimators."""

import pickle

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import ballast
from ballast._base import Estimator
from support import QUICK_TREES, list_estimator_classes, make_clouds, to_plain

CLOUDS, LABELS = make_clouds()

# The checks pass tables. Each row is read as a series, whose steps (value, time) form a cloud.
TABLE_PARAMETERS = {"kind": "series", "pipeline": [{"type": "steps", "time": True}], "n_jobs": 1}
EXPECTED_FAILURES = {
    "check_dtype_object": "an item that is no array of numbers raises ValueError, not TypeError",
    "check_sample_weight_equivalence_on_dense_data": (
        "regions and subsamples are drawn from the items, so a weight differs from a repetition"
    ),
}


def make_trees():
    return ballast.TreesClassifier(**QUICK_TREES)


@estimator_checks.parametrize_with_checks(
    [
        ballast.TreesClassifier(rounds=30, boxes=60, refinements=0, **TABLE_PARAMETERS),
        ballast.TreesRegressor(rounds=30, boxes=60, refinements=0, **TABLE_PARAMETERS),
        ballast.RegionMasses(boxes=10, **TABLE_PARAMETERS),
        ballast.Atol(kind="cloud", centres=3, n_jobs=1),
    ],
    expected_failed_checks=lambda estimator: EXPECTED_FAILURES,
    xfail_strict=True,
)
def test_estimator_checks_pass_on_tables(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator_class", list_estimator_classes(Estimator))
def test_estimator_checks_without_data_pass(estimator_class):
    required = [
        p.name for p in estimator_class._parameters if p.default is ballast._options.REQUIRED
    ]
    estimator = estimator_class(**dict.fromkeys(required, 5))
    for check in (
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_valid_tag_types,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
    ):
        check(estimator_class.__name__, estimator)
    with pytest.raises(NotFittedError):
        getattr(estimator, "predict" if hasattr(estimator, "predict") else "transform")(CLOUDS)


def test_repr_shows_changed_parameters():
    assert repr(ballast.Cech(dimensions=[1], n_jobs=2)) == "Cech(dimensions=[1], n_jobs=2)"


def test_html_repr_works_when_fitted():
    pipeline = make_pipeline(ballast.Cech(), make_trees()).fit(CLOUDS, LABELS)
    assert "learning_rate" in sklearn.utils.estimator_html_repr(pipeline)


def test_pickled_pipeline_predicts_equally():
    pipeline = make_pipeline(ballast.Standardise(), ballast.Cech(), make_trees()).fit(
        CLOUDS, LABELS
    )
    restored = pickle.loads(pickle.dumps(pipeline))
    np.testing.assert_array_equal(restored.predict_proba(CLOUDS), pipeline.predict_proba(CLOUDS))


def test_cross_val_score_reads_slices_of_any_list():
    def score(estimator, X):
        return cross_val_score(estimator, X, LABELS, cv=3, scoring="neg_log_loss")

    expected = score(make_pipeline(ballast.Cech(), make_trees()), CLOUDS)
    diagrams = ballast.Cech().fit_transform(CLOUDS)
    np.testing.assert_array_equal(score(make_trees(), diagrams), expected)
    np.testing.assert_array_equal(score(make_trees(), to_plain(diagrams)), expected)


def test_grid_search_in_processes_equals_serial(tmp_path):
    def search(n_jobs):
        pipeline = make_pipeline(ballast.BirthPersistence(), make_trees())
        grid = {"treesclassifier__max_depth": [1, 2]}
        return GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=2, n_jobs=n_jobs).fit(
            ballast.Rips().fit_transform(CLOUDS), LABELS
        )

    scores = [search(n_jobs).cv_results_["mean_test_score"] for n_jobs in (1, 2)]
    np.testing.assert_array_equal(*scores)


def test_cached_pipeline_can_be_saved(tmp_path):
    pipeline = make_pipeline(ballast.Cech(), ballast.Merge(), make_trees(), memory=str(tmp_path))
    pipeline.fit(CLOUDS, LABELS)
    ballast.save_model(clone(pipeline).fit(CLOUDS, LABELS), tmp_path / "model.h5")
    actual = ballast.load_model(tmp_path).predict_proba(CLOUDS)
    np.testing.assert_array_equal(actual, pipeline.predict_proba(CLOUDS))


def test_metadata_routing_passes_groups():
    groups = np.arange(24) // 4
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_trees().set_fit_request(groups=True)
        search = GridSearchCV(model, {"max_depth": [2]}, cv=GroupKFold(2))
        actual = search.fit(CLOUDS, LABELS, groups=groups).predict_proba(CLOUDS)
    expected = make_trees().set_params(max_depth=2).fit(CLOUDS, LABELS, groups=groups)
    np.testing.assert_array_equal(actual, expected.predict_proba(CLOUDS))


def test_distance_transformer_feeds_a_precomputed_metric():
    steps = [ballast.Cech(dimensions=[1]), ballast.Bottleneck()]
    pipeline = make_pipeline(*steps, KNeighborsClassifier(3, metric="precomputed"))
    assert cross_val_score(pipeline, CLOUDS, LABELS, cv=2).min() > 0.9
