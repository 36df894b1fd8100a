"""Distances, tests and class means."""

import gudhi
import numpy as np
import pytest

import ballast
from support import make_clouds

CLOUDS, LABELS = make_clouds(16)
CLOUDS = [cloud[:30] for cloud in CLOUDS]  # the tests subsample clouds whose sizes differ by class
DIAGRAMS = ballast.Cech(dimensions=[1]).fit_transform(CLOUDS)


def test_pairwise_distances_equal_gudhi():
    expected = [[gudhi.bottleneck_distance(a[0], b[0], 0) for b in DIAGRAMS[3:5]] for a in DIAGRAMS]
    actual = ballast.pairwise_distances(DIAGRAMS, DIAGRAMS[3:5], metric="bottleneck")
    np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_pairwise_distances_pass_options_to_the_metric():
    diagrams = [np.array([[0.0, 6.0], [0.0, 8.0]]), np.empty((0, 2))]
    assert ballast.pairwise_distances(diagrams, metric="wasserstein")[0, 1] == pytest.approx(7)
    assert ballast.pairwise_distances(diagrams, metric="wasserstein", p=2)[0, 1] == pytest.approx(5)
    assert ballast.pairwise_distances(diagrams, metric=ballast.Wasserstein(p=2))[
        1, 0
    ] == pytest.approx(5)


def test_pairwise_distances_name_an_unknown_option():
    with pytest.raises(ValueError, match="order"):
        ballast.pairwise_distances(DIAGRAMS, metric="wasserstein", order=2)


def test_permutation_test_rejects_only_a_false_null():
    result = ballast.permutation_test(DIAGRAMS, LABELS, permutations=99)
    assert result.p_value == pytest.approx(0.01)
    assert result.null_distribution.shape == (100,)
    assert ballast.permutation_test(DIAGRAMS, np.arange(16) // 8, permutations=99).p_value > 0.1


def test_permutation_test_permutes_groups():
    groups = np.arange(16) % 4
    assert ballast.permutation_test(DIAGRAMS, LABELS, groups=groups).p_value == pytest.approx(1 / 3)


def test_permutation_test_runs_the_pipeline():
    expected = ballast.permutation_test(DIAGRAMS, LABELS)
    actual = ballast.permutation_test(CLOUDS, LABELS, pipeline=[ballast.Cech(dimensions=[1])])
    assert actual.statistic == expected.statistic


def test_region_test_finds_the_shifted_axis():
    random = np.random.default_rng(0)
    clouds = [random.uniform(size=(50, 2)) + np.array([0, label]) for label in LABELS]
    result = ballast.region_test(clouds, np.array(["9", "10"])[LABELS], boxes=40, permutations=99)
    best = result.regions.iloc[0]
    assert best["p_value"] == result.p_value < 0.05
    low, high = best["bounds"]["y"]
    assert (best["mean_10"] > best["mean_9"]) == (low + high > 2)


def test_class_means_are_the_means_of_the_vectors():
    y = np.array(["9", "10"])[LABELS]
    representation = ballast.BettiCurve(nodes=9)
    result = ballast.class_means(DIAGRAMS, y, representation=representation, resamples=50)
    vectors = representation.fit_transform(DIAGRAMS)
    assert result.classes.tolist() == ["10", "9"]
    np.testing.assert_allclose(result.means, [vectors[y == c].mean(axis=0) for c in ("10", "9")])
    assert (result.lower < result.means).all()
    assert (result.means < result.upper).all()


def test_class_means_need_no_labels():
    assert ballast.class_means(DIAGRAMS, resamples=10).classes.tolist() == ["all"]


@pytest.mark.parametrize(
    "options", [{"boxes": -1}, {"level": "low"}, {"permutations": 0}], ids=repr
)
def test_region_test_names_an_invalid_option(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ballast.region_test(CLOUDS, LABELS, **options)
