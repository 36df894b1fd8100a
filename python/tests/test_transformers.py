"""The transformers of stages and representations, and RegionMasses."""

import pickle

import gudhi
import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import ballast
from ballast._transformers import DistanceTransformer, StageTransformer, VectorTransformer
from support import assert_items_equal, list_estimator_classes, make_clouds, make_graphs

CLOUDS, LABELS = make_clouds(8)
DIAGRAMS = ballast.Cech().fit_transform(CLOUDS)
IMAGES = np.random.default_rng(0).integers(1, 9, size=(3, 7, 9))
INPUTS = {
    "cloud": [np.abs(cloud) for cloud in CLOUDS],
    "diagram": DIAGRAMS,
    "series": np.random.default_rng(0).normal(size=(3, 2, 12)),
    "image": IMAGES,
    "graph": make_graphs(4)[0],
}
STAGE_PARAMETERS = {
    "Columns": {"pick": ["y"]},
    "Crop": {"steps": 5},
    "Downsample": {"pixels": 16},
    "Filter": {"bounds": {"x": [0.1, None]}},
    "MostPersistent": {"points": 3},
    "Subsample": {"points": 9},
}


def assert_equals_gudhi(diagrams, complex_, **tolerance):
    complex_.compute_persistence(homology_coeff_field=2)
    for dimension, actual in enumerate(diagrams):
        expected = complex_.persistence_intervals_in_dimension(dimension).reshape(-1, 2)
        expected = expected[expected[:, 1] - expected[:, 0] > 1e-12]
        np.testing.assert_allclose(actual, expected[np.lexsort(expected.T[::-1])], **tolerance)


@pytest.mark.parametrize("dimension", [2, 3])
def test_cech_equals_gudhi(dimension):
    cloud = np.random.default_rng(1).normal(size=(150, dimension))
    diagrams = ballast.Cech(dimensions=range(dimension)).fit_transform([cloud])[0]
    tree = gudhi.AlphaComplex(points=cloud, precision="exact").create_simplex_tree(
        output_squared_values=False
    )
    assert_equals_gudhi(diagrams, tree, rtol=1e-9)


def test_rips_equals_gudhi():
    diagrams = ballast.Rips().fit_transform(CLOUDS[1:2])[0]
    tree = gudhi.RipsComplex(points=CLOUDS[1]).create_simplex_tree(max_dimension=2)
    assert_equals_gudhi(diagrams, tree, rtol=1e-12)


def test_cubical_equals_gudhi_with_multiplicities():
    image = np.random.default_rng(0).integers(4, size=(30, 30))
    diagrams = ballast.Cubical().fit_transform([image])[0]
    assert len(np.unique(diagrams[1], axis=0)) < len(diagrams[1])
    assert_equals_gudhi(diagrams, gudhi.CubicalComplex(top_dimensional_cells=image), rtol=0)


@pytest.mark.parametrize("stage_class", list_estimator_classes(StageTransformer))
def test_stage_transform_equals_fit_transform(stage_class):
    """Also fails for a new stage that does not read clouds and is missing in `_kinds`."""
    stage = stage_class(**STAGE_PARAMETERS.get(stage_class.__name__, {}))
    X = INPUTS[stage._make_read_options().input_kinds[0]]
    expected = stage.fit_transform(X)
    assert len(expected) == len(X)
    assert_items_equal(pickle.loads(pickle.dumps(stage)).transform(X), expected)


@pytest.mark.parametrize(
    "transformer_class",
    list_estimator_classes(VectorTransformer | DistanceTransformer),
)
@pytest.mark.filterwarnings("ignore:.*GridLandscape")
def test_representation_transform_equals_fit_transform(transformer_class):
    transformer = transformer_class()
    diagrams = ballast.InfiniteBars().fit_transform(DIAGRAMS)
    expected = transformer.fit_transform(diagrams)
    assert expected.shape == (len(diagrams), len(transformer.get_feature_names_out()))
    assert expected.any()
    restored = pickle.loads(pickle.dumps(transformer))
    np.testing.assert_allclose(restored.transform(diagrams[5:]), expected[5:], atol=1e-6)


def test_steps_of_a_pipeline_equal_one_engine_pipeline():
    stages = [
        ballast.Arcsinh(),
        ballast.Subsample(20),
        ballast.DTMGrid(nodes=12),
        ballast.Cubical(),
        ballast.BirthPersistence(),
        ballast.PersistenceWeight(),
    ]
    expected = ballast.RegionMasses(boxes=30, pipeline=stages).fit_transform(CLOUDS)
    actual = make_pipeline(*stages, ballast.RegionMasses(boxes=30)).fit_transform(CLOUDS)
    np.testing.assert_array_equal(actual, expected)


def test_stage_output_has_named_channels():
    stage = ballast.Cech(dimensions=[1], prefix="alpha_").fit(CLOUDS)
    assert stage.get_feature_names_out().tolist() == ["alpha_H1"]
    assert stage.transform(CLOUDS)[0][0].channel.homology_dimension == 1


def test_transform_of_no_items_is_empty():
    assert ballast.Cech().fit(CLOUDS).transform([]) == []
    assert ballast.Entropy().fit(DIAGRAMS).transform([]).shape == (0, 2)


def test_empty_cloud_has_empty_diagrams():
    diagrams = ballast.Cech().fit_transform([[], CLOUDS[0], np.empty((0, 2))])
    assert [bars.shape for bars in diagrams[0] + diagrams[2]] == [(0, 2)] * 4


def test_pipeline_set_output_gives_named_columns():
    pipeline = make_pipeline(ballast.Cech(), ballast.Entropy()).set_output(transform="pandas")
    assert list(pipeline.fit_transform(CLOUDS).columns) == list(pipeline.get_feature_names_out())


def test_region_masses_equal_the_fractions_in_the_boxes():
    transformer = ballast.RegionMasses(boxes=20)
    masses = transformer.fit_transform(CLOUDS)
    assert len(set(transformer.get_feature_names_out())) == masses.shape[1]
    for column, bounds in zip(masses.T, transformer.regions_["bounds"], strict=True):
        low, high = np.array([bounds.get(axis, (-np.inf, np.inf)) for axis in "xy"]).T
        expected = [((low <= cloud) & (cloud <= high)).all(axis=1).mean() for cloud in CLOUDS]
        np.testing.assert_allclose(column, expected, atol=1e-6)


def test_region_masses_of_categories_are_their_fractions():
    clouds = [np.column_stack((cloud[:, 0], cloud[:, 1] > 0)) for cloud in CLOUDS]
    masses = ballast.RegionMasses(boxes=0, category_axes=["y"]).fit_transform(clouds)
    fractions = np.array([cloud[:, 1].mean() for cloud in clouds])
    expected = np.sort([fractions, 1 - fractions, np.ones(len(clouds))], axis=0).T  # 1 is the total
    np.testing.assert_allclose(np.sort(masses, axis=1), expected, atol=1e-6)


def test_region_masses_reject_an_unknown_category_axis():
    with pytest.raises(ValueError, match=r"^RegionMasses: category_axes: .*element"):
        ballast.RegionMasses(category_axes=["element"]).fit(CLOUDS)


def test_landscape_warns_that_it_returns_distances():
    with pytest.warns(UserWarning, match="GridLandscape"):
        ballast.Landscape().fit(DIAGRAMS)


def test_infinite_rips_threshold_equals_none():
    expected = ballast.Rips().fit_transform(CLOUDS)
    assert_items_equal(ballast.Rips(threshold=np.inf).fit_transform(CLOUDS), expected)
