"""The engine's errors, in terms of Python's API."""

import numpy as np
import pytest

import ballast
from support import make_clouds

CLOUDS, LABELS = make_clouds(8)
WIDE_CLOUDS = list(np.random.default_rng(0).normal(size=(8, 100, 9)))


def get_fit_error(estimator, X=CLOUDS):
    with pytest.raises(ValueError) as error:
        estimator.fit(X, LABELS).transform(X)
    return str(error.value)


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (ballast.TreesClassifier(learning_rate=2), "TreesClassifier: learning_rate: expected"),
        (ballast.Cech(dimensions=[-1]), "Cech: dimensions: expected"),
        (ballast.Cech(from_="cells"), "Cech: from_: no channel 'cells'"),
        (
            ballast.TreesClassifier(pipeline=["cech", ballast.MostPersistent(0)]),
            "TreesClassifier: pipeline[1]: MostPersistent: points: expected",
        ),
        (
            ballast.LogisticClassifier(
                pipeline=["cech"], representation=ballast.PersistenceImage(pixels=0)
            ),
            "LogisticClassifier: representation: PersistenceImage: pixels: expected",
        ),
        (ballast.Atol(centres=0), "Atol: centres: expected"),
    ],
)
def test_invalid_option_is_located_by_class_and_keyword(estimator, expected):
    assert get_fit_error(estimator).startswith(expected)


def test_invalid_option_of_a_function_names_it():
    with pytest.raises(ValueError, match=r"^pairwise_distances: pipeline.0.: Rips: threshold: "):
        ballast.pairwise_distances(CLOUDS, pipeline=[ballast.Rips(threshold=-1)])


def test_hint_names_stage_classes():
    message = get_fit_error(ballast.TreesClassifier(pipeline=["cech"]), WIDE_CLOUDS)
    assert "stage Cech: " in message
    assert message.endswith("use Rips, or add a Columns or Subsample stage first")


def test_hint_gives_a_config_entry_as_an_argument():
    model = ballast.LogisticClassifier(representation="betti_curve", kind="cloud")
    assert get_fit_error(model).endswith("set `kind='diagram'`")


def test_value_that_equals_a_stage_type_is_unchanged():
    assert get_fit_error(ballast.TreesClassifier(rounds="cech")).endswith("got 'cech'")
