import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import ballast
from ballast import _core
from support import run_program

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"
ORBITS = {"per_class": 6, "points": 30, "rates": [2.5, 4.3]}
TWO_FOLDS = {"type": "cross_validation", "folds": 2}
MEMBERS = {
    "sweep": {"model": "bba", "evaluation": TWO_FOLDS, "sweep": {"model.rounds": [1, 10]}},
    "regress": {
        "experiment": "regress",
        "model": {"type": "trees", "boxes": 20, "rounds": 2},
        "evaluation": TWO_FOLDS,
    },
    "diagrams": {"experiment": "diagrams", "pipeline": ["cech", "persistence_weight"]},
    "represent": {"experiment": "represent", "resamples": 10},
    "distances": {"experiment": "distances", "kernel": "laplacian"},
    "against": {"experiment": "distances", "against": {"type": "poisson", "per_class": 2}},
    "permutation_test": {"experiment": "permutation_test", "permutations": 19},
    "region_test": {"experiment": "region_test", "boxes": 20, "balls": 3, "permutations": 19},
    "stability": {"experiment": "stability", "noise": 0.01},
    "rademacher": {"experiment": "rademacher", "pipeline": [], "centres": 5},
    "diagram_limit": {"experiment": "diagram_limit"},
    "missing": {
        "model": "bba",
        "evaluation": TWO_FOLDS,
        "sweep": {"dataset": [{"type": "table", "path": "none.csv"}, {"type": "orbits", **ORBITS}]},
    },
}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    directory = tmp_path_factory.mktemp("suite")
    for name, config in MEMBERS.items():
        config = {"dataset": {"type": "orbits", **ORBITS}, "pipeline": ["cech"], **config}
        (directory / f"{name}.yaml").write_text(_core.format_yaml(config))
    members = {name: f"{name}.yaml" for name in MEMBERS}
    (directory / "all.yaml").write_text(_core.format_yaml({"suite": members}))
    command = [os.environ["BALLAST_PROGRAM"], "run", "all.yaml", "--out", "out", "--threads", "1"]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    assert process.returncode == 2 and "none.csv" in process.stderr, process.stderr
    return ballast.load_results(directory / "out")


@pytest.fixture(scope="module")
def orbits():
    return ballast.datasets.make_orbits(**ORBITS)


def read_rings(version):
    table = pd.read_csv(FIXTURES / version / "rings.csv", comment="#")
    return [cloud[["x", "y"]] for _, cloud in table.groupby("id", sort=False)]


def assert_items_equal(actual, expected):
    for actual_item, expected_item in zip(actual, expected, strict=True):
        for actual_array, expected_array in zip(actual_item, expected_item, strict=True):
            np.testing.assert_array_equal(actual_array, expected_array)
            np.testing.assert_array_equal(actual_array.weights, expected_array.weights)
            assert actual_array.channel == expected_array.channel


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_summary_equals_released_csv(version):
    expected = pd.read_csv(FIXTURES / version / "summary.csv")
    actual = ballast.load_results(FIXTURES / version).summary
    pd.testing.assert_frame_equal(actual[expected.columns], expected, check_dtype=False)


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_load_model_predicts_as_released(version):
    expected = pd.read_csv(FIXTURES / version / "results.csv")
    model = ballast.load_results(FIXTURES / version / "results.h5").load_model()
    assert model.predict(read_rings(version)).tolist() == expected["prediction"].tolist()


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_released_predictions_give_the_stored_accuracy(version):
    results = ballast.load_results(FIXTURES / version)
    accuracy = results.predictions.eval("label == prediction").mean()
    assert accuracy == pytest.approx(results.scores["accuracy"].mean())


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_released_diagrams_equal_transformer(version):
    expected = ballast.Cech(dimensions=[1]).fit_transform(read_rings(version))
    for (actual,), (h1,) in zip(
        ballast.load_results(FIXTURES / version).load_diagrams(), expected, strict=True
    ):
        np.testing.assert_allclose(actual, h1)


def test_suite_joins_the_tables_of_its_members_in_order(suite):
    assert list(suite) == list(MEMBERS)
    assert suite.summary["member"].unique().tolist() == list(MEMBERS)
    assert len(suite.scores) == sum(len(results.scores) for results in suite.values())


def test_scores_have_the_swept_values(suite):
    assert suite["sweep"].scores["model.rounds"].tolist() == [1, 1, 10, 10]


def test_predictions_give_the_stored_accuracies(suite):
    predictions = suite["sweep"].predictions
    is_correct = predictions["label"] == predictions["prediction"]
    accuracies = is_correct.groupby([predictions["case"], predictions["fold"]]).mean()
    np.testing.assert_allclose(accuracies, suite["sweep"].scores["accuracy"])


def test_predictions_give_the_stored_regression_errors(suite):
    predictions = suite["regress"].predictions
    errors = (predictions["label"] - predictions["prediction"]).abs().groupby(predictions["fold"])
    np.testing.assert_allclose(errors.mean(), suite["regress"].scores["mae"])


def test_load_model_selects_case_and_task(suite, orbits):
    results = suite["sweep"]
    rows = results.predictions.query("case == 1 and fold == 1")
    clouds = [orbits[0][index] for index in results.load_items().index.get_indexer(rows["id"])]
    scores = results.load_model(case=1, task=1).decision_function(clouds)
    np.testing.assert_array_equal(scores, rows["score_4.3"] - rows["score_2.5"])


def test_load_diagrams_equals_transformer(suite, orbits):
    assert_items_equal(suite["sweep"].load_diagrams(1), ballast.Cech().fit_transform(orbits[0]))


def test_load_measures_keeps_weights(suite, orbits):
    expected = ballast.PersistenceWeight().fit_transform(ballast.Cech().fit_transform(orbits[0]))
    assert_items_equal(suite["diagrams"].load_measures(), expected)


@pytest.mark.parametrize(
    "index", [slice(2, 5), slice(None, None, -5), slice(4, 2), [7, -1], np.arange(12) % 5 == 0]
)
def test_stored_items_are_indexed_like_an_array(suite, index):
    stored = suite["sweep"].load_diagrams()
    items = list(stored)
    assert_items_equal(stored[index], [items[position] for position in np.arange(12)[index]])


def test_stored_items_reject_index_out_of_range(suite):
    with pytest.raises(IndexError, match="12 items"):
        suite["sweep"].load_diagrams()[12]


def test_results_and_stored_items_are_picklable(suite):
    stored = suite["sweep"].load_diagrams()
    assert_items_equal(pickle.loads(pickle.dumps(stored)), stored)
    assert_items_equal(pickle.loads(pickle.dumps(suite))["sweep"].load_diagrams(), stored)


def test_load_distances_equals_pairwise_distances(suite):
    results = suite["distances"]
    expected = ballast.pairwise_distances(results.load_diagrams())
    np.testing.assert_array_equal(results.load_distances(), expected)
    np.testing.assert_array_equal(np.diag(results.load_distances(gram=True)), 1)


def test_load_distances_labels_the_columns_of_a_second_dataset(suite):
    assert suite["against"].load_distances().columns.tolist() == ["poisson_0", "poisson_1"]


def test_load_distances_of_stability_has_one_column(suite):
    assert suite["stability"].load_distances().shape == (12, 1)


def test_load_vectors_equals_transformer(suite):
    expected = ballast.GridLandscape().fit_transform(suite["represent"].load_diagrams())
    np.testing.assert_array_equal(suite["represent"].load_vectors(), expected)


def test_load_regions_equals_region_test(suite, orbits):
    result = ballast.region_test(*orbits, pipeline=["cech"], boxes=20, balls=3, permutations=19)
    pd.testing.assert_frame_equal(suite["region_test"].load_regions(), result.regions)


def test_to_gating_ml_equals_that_of_region_test(tmp_path):
    dataset = {"type": "orbits", **ORBITS}
    config = {"experiment": "region_test", "dataset": dataset, "boxes": 20, "permutations": 19}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    run_program("run", tmp_path / "config.yaml", "--out", tmp_path / "results")
    result = ballast.region_test(*ballast.datasets.make_orbits(**ORBITS), boxes=20, permutations=19)
    document = ballast.load_results(tmp_path / "results").to_gating_ml(top=2)
    assert document == result.to_gating_ml(top=2)
    assert document.count("<gating:RectangleGate") == 2


def test_load_array_equals_permutation_test(suite, orbits):
    result = ballast.permutation_test(*orbits, pipeline=["cech"], permutations=19)
    actual = suite["permutation_test"].load_array("null_distribution")
    np.testing.assert_array_equal(actual, result.null_distribution)


def test_predictions_skip_a_case_with_missing_data(suite):
    assert suite["missing"].predictions["case"].unique().tolist() == [1]


@pytest.mark.parametrize(
    ("member", "load", "message"),
    [
        ("missing", lambda results: results.load_diagrams(0), "data was missing"),
        ("sweep", lambda results: results.load_model(case=2), r"case must be in \[0, 2\)"),
        ("sweep", lambda results: results.load_model(task=2), "no tasks/2/model"),
        ("sweep", lambda results: results.load_vectors(), "experiment: represent"),
        ("rademacher", lambda results: results.load_diagrams(), "no diagrams"),
        ("rademacher", lambda results: results.load_array("x"), "correlations"),
        ("diagram_limit", lambda results: results.predictions, "no predictions"),
    ],
)
def test_missing_part_is_reported(suite, member, load, message):
    with pytest.raises(ValueError, match=message):
        load(suite[member])


def test_load_results_rejects_model_file():
    with pytest.raises(ValueError, match="load_model"):
        ballast.load_results(FIXTURES / "format-2" / "trees.h5")


def test_load_results_reports_unfinished_run(tmp_path):
    (tmp_path / "manifest.h5").touch()
    with pytest.raises(FileNotFoundError, match="ballast merge"):
        ballast.load_results(tmp_path)
