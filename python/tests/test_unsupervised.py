"""Clusters, embeddings, outlier scores, Frechet means, bands and saved representations."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn import cluster, decomposition, metrics, neighbors
from sklearn.pipeline import make_pipeline

import ballast
from support import make_clouds, run_program, to_plain

CLOUDS, LABELS = make_clouds(40)
DIAGRAMS = to_plain(ballast.Cech(dimensions=[1]).fit_transform(CLOUDS))
# The distance of this representation is the Euclidean one of its vectors.
LENGTHS = ballast.LongestBars(length=4)
VECTORS = ballast.LongestBars(length=4).fit_transform(DIAGRAMS)


def test_k_means_matches_scikit_learn():
    actual = ballast.KMeans(n_clusters=2, representation=LENGTHS).fit(DIAGRAMS[:30])
    expected = cluster.KMeans(2, n_init=3, random_state=0).fit(VECTORS[:30])
    assert actual.inertia_ == pytest.approx(expected.inertia_)
    assert actual.silhouette_ == pytest.approx(
        metrics.silhouette_score(VECTORS[:30], expected.labels_)
    )
    distances = pickle.loads(pickle.dumps(actual)).transform(DIAGRAMS[30:])
    np.testing.assert_allclose(np.sort(distances), np.sort(expected.transform(VECTORS[30:])))


def test_embedding_matches_principal_components():
    actual = ballast.ClassicalMDS(representation=LENGTHS).fit(DIAGRAMS[:30])
    expected = decomposition.PCA(2).fit(VECTORS[:30])
    np.testing.assert_allclose(actual.explained_variance_ratio_, expected.explained_variance_ratio_)
    np.testing.assert_allclose(abs(actual.transform(DIAGRAMS)), abs(expected.transform(VECTORS)))


def test_outlier_factors_match_scikit_learn():
    actual = ballast.LocalOutlierFactor(n_neighbors=5, representation=LENGTHS)
    flags = actual.fit_predict(DIAGRAMS[:30])
    expected = neighbors.LocalOutlierFactor(n_neighbors=5, novelty=True).fit(VECTORS[:30])
    factors = expected.negative_outlier_factor_
    np.testing.assert_allclose(actual.negative_outlier_factor_, factors, rtol=1e-6)
    np.testing.assert_array_equal(flags, np.where(factors < -2, -1, 1))
    np.testing.assert_allclose(
        actual.score_samples(DIAGRAMS[30:]), expected.score_samples(VECTORS[30:]), rtol=1e-6
    )


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (ballast.KMeans(n_clusters=0), "n_clusters must be at least 1"),
        (ballast.KMedoids(n_clusters=50), "n_clusters: must be at most 40"),
        (ballast.KMeans(n_init=1.5), "n_init: expected an integer"),
    ],
)
def test_errors_name_the_keyword(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(DIAGRAMS)


def write_cloud_files(directory):
    directory.mkdir()
    for index, cloud in enumerate(CLOUDS[:10]):
        np.save(directory / f"{index}.npy", cloud)
    return ballast.load_dataset(directory, type="files")


def test_clustering_equals_its_config(tmp_path):
    dataset = write_cloud_files(tmp_path / "clouds")
    model = make_pipeline(ballast.Cech(), ballast.KMedoids(representation="wasserstein"))
    (tmp_path / "a.yaml").write_text(ballast.to_config(model, dataset))
    run_program("run", tmp_path / "a.yaml", "--out", tmp_path, "--cache-dir", tmp_path / "cache")
    np.testing.assert_array_equal(
        ballast.load_results(tmp_path).load_array("centre_distance"),
        model.fit_transform(dataset.items).min(axis=1),
    )


def test_saved_representation_transforms_equally(tmp_path):
    dataset = write_cloud_files(tmp_path / "clouds")
    steps = make_pipeline(ballast.Standardise(), ballast.Cech(), ballast.PersistenceImage(pixels=3))
    expected = steps.fit(dataset.items[:6]).transform(dataset.items)
    ballast.save_model(steps, tmp_path / "images.h5")
    loaded = ballast.load_model(tmp_path / "images.h5")
    np.testing.assert_array_equal(loaded.transform(CLOUDS[:10]), expected)
    np.testing.assert_array_equal(loaded.fit(CLOUDS[:6]).transform(CLOUDS[:10]), expected)
    csv = run_program("transform", tmp_path / "images.h5", tmp_path / "clouds")
    table = [list(map(float, line.split(",")[1:])) for line in csv.splitlines()[1:]]
    np.testing.assert_array_equal(table, expected)


def test_frechet_means_follow_sorted_labels():
    diagrams = [np.array([[0.0, death]]) for death in (10, 3, 14)]
    result = ballast.frechet_mean(diagrams, [10, 9, 10])
    assert [mean[0].tolist() for mean in result.means] == [[[0, 3]], [[0, 12]]]
    assert result.energies.tolist() == [0, 4]


def test_band_is_drawn_below_the_signal():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 100)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    bands = ballast.confidence_band([circle], pipeline=[ballast.Cech(dimensions=[1])], resamples=19)
    ((birth, death),) = bands.signal[0][0]
    ax = ballast.plot.plot_diagram(bands.diagrams[0], widths=bands.widths[0])
    band = ax.collections[0].get_paths()[0]
    assert band.contains_point((birth, birth + 0.9 * bands.widths[0, 0]))
    assert not band.contains_point((birth, death))
    plt.close(ax.figure)
