"""The formats in which items are accepted, and the errors for invalid and ambiguous ones."""

import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.spatial.distance import pdist, squareform

import ballast
from support import QUICK_TREES, assert_items_equal, make_clouds, make_graphs, to_plain

CLOUDS, LABELS = make_clouds()
DIAGRAMS = to_plain(ballast.Cech().fit_transform(CLOUDS))


def to_bar_table(item):
    return np.concatenate([np.c_[bars, np.full(len(bars), d)] for d, bars in enumerate(item)])


def to_giotto(diagrams):
    sizes = [max(map(len, column)) + 1 for column in zip(*diagrams, strict=True)]
    return np.array(
        [
            to_bar_table(
                [np.pad(a, ((0, n - len(a)), (0, 0))) for a, n in zip(item, sizes, strict=True)]
            )
            for item in diagrams
        ]
    )


def to_object_array(items):
    return np.fromiter(items, dtype=object, count=len(items))


def fit_trees(X, **parameters):
    return ballast.TreesClassifier(**QUICK_TREES, **parameters).fit(X, LABELS)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "i1", "u2", "i8", "O"])
def test_cloud_of_any_dtype_equals_float64(dtype):
    cloud = np.random.default_rng(0).integers(100, size=(20, 2))
    expected = ballast.Cech().fit_transform([cloud.astype(float)])
    assert_items_equal(ballast.Cech().fit_transform([cloud.astype(dtype)]), expected)


@pytest.mark.parametrize(
    "convert",
    [
        lambda clouds: [np.asfortranarray(cloud) for cloud in clouds],
        lambda clouds: [np.repeat(cloud[::-1], 2, axis=1)[::-1, ::2] for cloud in clouds],
        lambda clouds: [cloud.tolist() for cloud in clouds],
        lambda clouds: [pd.DataFrame(cloud) for cloud in clouds],
        lambda clouds: [pd.DataFrame(cloud, columns=["a", "b"]) for cloud in clouds],
        lambda clouds: pd.Series(to_object_array(clouds), index=range(5, 5 + len(clouds))),
        to_object_array,
        tuple,
        iter,
    ],
)
def test_cloud_containers_give_equal_diagrams(convert):
    assert_items_equal(ballast.Cech().fit_transform(convert(CLOUDS)), DIAGRAMS)


def test_three_dimensional_array_is_a_list_of_clouds():
    clouds = [cloud[:20] for cloud in CLOUDS]
    expected = ballast.Cech().fit_transform(clouds)
    assert_items_equal(ballast.Cech().fit_transform(np.array(clouds)), expected)


@pytest.mark.parametrize(
    "convert",
    [
        lambda items: [[bars.tolist() for bars in item] for item in items],
        lambda items: [tuple(bars[::-1] for bars in item) for item in items],
        lambda items: [
            [(d, tuple(bar)) for d, bars in enumerate(item) for bar in bars] for item in items
        ],
        lambda items: [to_bar_table(item) for item in items],
        lambda items: [to_bar_table(item)[:, [2, 0, 1]] for item in items],
        lambda items: [{"H0": item[0], "H1": item[1]} for item in items],
        lambda items: [
            pd.DataFrame(to_bar_table(i), columns=["birth", "death", "dim"]) for i in items
        ],
        to_giotto,
        lambda items: list(to_giotto(items)),
    ],
)
def test_diagram_formats_give_equal_vectors(convert):
    expected = ballast.BettiCurve().fit(DIAGRAMS)
    actual = ballast.BettiCurve().fit(convert(DIAGRAMS))
    assert actual.input_channels_ == expected.input_channels_
    vectors = expected.transform(DIAGRAMS)
    np.testing.assert_array_equal(actual.transform(convert(DIAGRAMS)), vectors)
    np.testing.assert_array_equal(expected.transform(convert(DIAGRAMS)), vectors)


def test_giotto_diagrams_are_not_read_as_clouds():
    finite = [[item[0][:-1], item[1]] for item in DIAGRAMS]
    assert [c.name for c in fit_trees(to_giotto(finite)).input_channels_] == ["H0", "H1"]


def test_pairs_without_a_fitted_dimension_give_an_empty_diagram():
    curve = ballast.BettiCurve(nodes=4).fit(DIAGRAMS)
    vectors = curve.transform([[(0, (0.0, 9.0))], []])
    np.testing.assert_array_equal(vectors[:, 4:], 0)
    assert vectors[0, :4].any()


def test_pairwise_distances_include_a_dimension_that_only_y_has():
    X, Y = [[(0, (0.0, 1.0))]], [[(0, (0.0, 1.0)), (1, (1.0, 5.0))]]
    assert ballast.pairwise_distances(X, Y, metric="bottleneck")[0, 0] == 2


def test_arrays_that_may_be_clouds_or_diagrams_are_rejected():
    with pytest.raises(ValueError, match="kind='cloud' or kind='diagram'"):
        fit_trees([item[1] for item in DIAGRAMS])


@pytest.mark.parametrize("kind", ["cloud", "diagram"])
def test_kind_resolves_ambiguous_arrays(kind):
    assert fit_trees([item[1] for item in DIAGRAMS], kind=kind).input_channels_[0].kind == kind


def test_arrays_with_infinite_deaths_are_diagrams():
    assert fit_trees([item[0] for item in DIAGRAMS]).input_channels_[0].kind == "diagram"


def test_arrays_from_a_transformer_keep_their_channel():
    loops = [item[1] for item in ballast.Cech().fit_transform(CLOUDS)]
    (channel,) = fit_trees(loops).input_channels_
    assert (channel.name, channel.kind, channel.unit) == ("H1", "diagram", "radius")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_channel_array_copies_keep_metadata(duplicate):
    original = ballast.PersistenceWeight().fit_transform(DIAGRAMS)[0][1]
    assert duplicate(original).channel == original.channel
    np.testing.assert_array_equal(duplicate(original).weights, original.weights)


def test_channel_array_arithmetic_returns_plain_values():
    bars = ballast.Cech().fit_transform(CLOUDS)[0][1]
    assert type(bars * 2) is np.ndarray
    assert type(bars.sum()) is np.float64


def test_in_place_edits_of_transformer_output_are_read():
    diagrams = ballast.Cech().fit_transform(CLOUDS)
    lengths = ballast.LongestBars(length=1).fit(diagrams)
    diagrams[0][1][0] = (0, 50)
    assert lengths.transform(diagrams)[0, 1] == 50


def test_frame_columns_become_axes_and_are_matched_by_name():
    frames = [pd.DataFrame(cloud * [1, 9], columns=["CD3", "CD4"]) for cloud in CLOUDS]
    model = fit_trees(frames)
    assert model.input_channels_[0].axes == ["CD3", "CD4"]
    swapped = [frame[["CD4", "CD3"]] for frame in frames]
    np.testing.assert_array_equal(model.predict_proba(swapped), model.predict_proba(frames))


def test_dict_items_become_named_channels():
    items = [{"a": cloud, "b": cloud[:, 0] + 9} for cloud in CLOUDS]
    model = fit_trees(items)
    assert [(c.name, len(c.axes)) for c in model.input_channels_] == [("a", 2), ("b", 1)]
    reordered = [dict(reversed(item.items())) for item in items]
    np.testing.assert_array_equal(model.predict_proba(reordered), model.predict_proba(items))


def test_point_weights_are_read():
    item = {"points": np.array([[1.0], [2.0]]), "weights": [1, 3]}
    np.testing.assert_array_equal(ballast.Log().fit_transform([item])[0].weights, [0.25, 0.75])


@pytest.mark.parametrize(
    "convert",
    [
        lambda graph: nx.to_scipy_sparse_array(graph, format="coo"),
        lambda graph: scipy.sparse.csc_matrix(nx.to_numpy_array(graph)),
        nx.to_numpy_array,
        lambda graph: nx.relabel_nodes(graph, lambda vertex: f"v{vertex}"),
        lambda graph: ballast.Graph(len(graph), np.array(graph.edges)),
    ],
)
def test_graph_formats_give_equal_diagrams(convert):
    graphs = make_graphs(4)[0]
    expected = ballast.GraphPersistence().fit_transform(graphs)
    assert_items_equal(ballast.GraphPersistence().fit_transform(map(convert, graphs)), expected)


def test_numeric_vertex_attributes_become_axes():
    graph = nx.path_graph(3)
    for vertex, data in graph.nodes.items():
        data.update(name=str(vertex), charge=vertex, position=[vertex + 10, vertex + 20])
    graph.nodes[0]["partial"] = 1
    stage = ballast.Vertices().fit([graph])
    assert stage.input_channels_[0].axes == ["charge", "position1", "position2"]
    cloud = stage.transform([graph])[0]
    assert sorted(cloud[:, cloud.channel.axes.index("position2")]) == [20, 21, 22]


def test_numeric_edge_attributes_become_axes():
    graph = nx.Graph()
    graph.add_edge("b", "c", label=2, weight=0.5, name="x")
    graph.add_edge("a", "b", label=1, weight=4, name="y")
    stage = ballast.Edges(degree=False).fit([graph])
    assert stage.input_channels_[0].axes == ["edge.label", "edge.weight"]
    np.testing.assert_array_equal(stage.transform([graph])[0], [[1, 4], [2, 0.5]])
    with pytest.raises(ValueError, match="'edge.label' is required"):
        stage.transform([nx.path_graph(3)])
    assert len(ballast.Vertices().fit([graph]).transform([nx.path_graph(3)])) == 1


@pytest.mark.parametrize("convert", [scipy.sparse.csr_array, scipy.sparse.coo_matrix])
def test_sparse_entries_become_edge_weights(convert):
    matrices = [convert(np.array([[0, 3, 0], [3, 9, -1], [0, -1, 0]])), convert(np.zeros((2, 2)))]
    weighted, edgeless = ballast.Edges(degree=False).fit_transform(matrices)
    np.testing.assert_array_equal(weighted, [[-1], [3]])
    assert edgeless.shape == (0, 1)


def test_series_layouts_give_equal_steps():
    aeon = np.random.default_rng(0).normal(size=(3, 2, 12))
    expected = [series.T for series in aeon]
    assert_items_equal(ballast.SeriesSteps().fit_transform(aeon), expected)
    assert_items_equal(ballast.SeriesSteps().fit_transform(list(aeon)), expected)
    assert_items_equal(ballast.SeriesSteps(time_axis=0).fit_transform(expected), expected)
    assert_items_equal(ballast.SeriesSteps().fit_transform(map(pd.DataFrame, expected)), expected)
    assert_items_equal(ballast.SeriesSteps().fit_transform(aeon[:, 0]), aeon[:, 0, :, None])


@pytest.mark.parametrize("is_transposed", [False, True])
def test_time_axis_of_ragged_series_is_the_varying_one(is_transposed):
    series = [np.arange(4.0 * length).reshape(length, 4) for length in (2, 3)]
    X = [values.T for values in series] if is_transposed else series
    stage = ballast.SeriesSteps().fit(X)
    assert_items_equal(stage.transform(X[:1]), series[:1])


@pytest.mark.parametrize("convert", [squareform, lambda d: pd.DataFrame(squareform(d))])
def test_rips_recognises_distance_matrices(convert):
    distances = [pdist(cloud) for cloud in CLOUDS[:3]]
    expected = ballast.Rips(kind="distances").fit_transform(distances)
    assert_items_equal(ballast.Rips().fit_transform(map(convert, distances)), expected)


def replace_item(value, items=CLOUDS):
    return [*items[:2], value, *items[3:]]


FRAMES = [pd.DataFrame(cloud, columns=["a", "b"]) for cloud in CLOUDS]
PATHS = [nx.path_graph(3)] * 3


@pytest.mark.parametrize(
    ("stage", "X", "message"),
    [
        ("Cech", [], "no items"),
        ("Cech", None, "list or an array of items"),
        ("Cech", "clouds.csv", "list or an array of items"),
        ("Cech", CLOUDS[0], r"single item as \[item\]"),
        ("Cech", CLOUDS[0].tolist(), r"single item as \[item\]"),
        ("Cech", FRAMES[0], "a data frame for each item"),
        ("Cech", DIAGRAMS, "got lists of diagrams"),
        ("Cech", np.ones((3, 2, 50)), "kind='series'"),
        ("Cech", replace_item(np.full((3, 2), np.nan)), "(?i)item 2.*nan"),
        ("Cech", replace_item(np.full((3, 2), np.inf)), "item 2.*inf"),
        ("Cech", replace_item(np.ones((9, 3))), "item 2.*dimension 2, got 3"),
        ("Cech", replace_item(np.ones((2, 2, 2))), "item 2.*shape"),
        ("Cech", replace_item(None), "item 2.*NoneType"),
        ("Cech", replace_item([[1, 2], [3]]), "item 2"),
        ("Cech", replace_item(np.ones((3, 2), complex)), "item 2.*complex"),
        ("Cech", replace_item(np.array([["1", "2"]])), "item 2.*real numbers"),
        ("Cech", replace_item(np.ma.masked_less(CLOUDS[0], 0)), "item 2.*masked"),
        ("Cech", replace_item(FRAMES[0].assign(b="x"), FRAMES), "item 2.*column 'b'"),
        ("Cech", replace_item(FRAMES[0].assign(c=1), FRAMES), "item 2.*expected the columns"),
        ("Cech", replace_item(CLOUDS[0], FRAMES), "item 2.*expected a data frame"),
        ("Cech", replace_item(FRAMES[0]), "item 2.*data frame"),
        ("Cech", [f.assign(donor=i) for i, f in enumerate(FRAMES)], "'donor' is constant within"),
        ("Cech", [f.assign(Time=f.index) for f in FRAMES], "'Time' ascends"),
        ("Entropy", ballast.Cech().fit_transform(CLOUDS)[0], r"passed as \[item\]"),
        ("Cubical", np.ones((5, 5)), r"single item as \[item\]"),
        ("SeriesSteps", np.ones((3, 50, 2)), "time_axis=0"),
        ("Rips", [1 - np.eye(5)], "kind='distances'"),
        ("PersistenceImage", CLOUDS, "item 0.*death is less than its birth"),
        ("PersistenceImage", np.ones((3, 9, 3)).cumsum(axis=1) * [3, 2, 1.5], "neither"),
        ("PersistenceImage", replace_item(DIAGRAMS[0][:1], DIAGRAMS), "item 2.*list of 2"),
        ("PersistenceImage", [[(0, (0, 1))], [(-1, (0, 1))]], "item 1.*homology dimension"),
        ("GraphPersistence", PATHS[0], "pass a list"),
        ("GraphPersistence", replace_item(nx.DiGraph([(0, 1)]), PATHS), "item 2.*directed"),
        ("GraphPersistence", replace_item(np.triu(np.ones((3, 3))), PATHS), "item 2.*symmetric"),
        ("GraphPersistence", [2 - 2 * np.eye(3)], "item 0.*0 and 1"),
    ],
)
def test_invalid_input_names_item_and_cause(stage, X, message):
    with pytest.raises(ValueError, match=message):
        getattr(ballast, stage)().fit_transform(X)


@pytest.mark.parametrize(
    ("make_input", "message"),
    [
        (lambda: CLOUDS, "death is less than its birth"),
        (lambda: ballast.Rips(dimensions=[1]).fit_transform(CLOUDS), "unit 'diameter'"),
        (lambda: ballast.Cech(dimensions=[0]).fit_transform(CLOUDS), "'H0'"),
        (lambda: DIAGRAMS, "got 2 array"),
    ],
)
def test_predict_rejects_other_diagrams_than_in_training(make_input, message):
    model = fit_trees(ballast.Cech(dimensions=[1]).fit_transform(CLOUDS))
    with pytest.raises(ValueError, match=message):
        model.predict(make_input())


def test_predict_rejects_items_that_lost_their_weights():
    clouds = ballast.Arcsinh().fit_transform(CLOUDS)
    with pytest.raises(ValueError, match="plain arrays"):
        fit_trees(clouds).predict([np.array(cloud) for cloud in clouds])


def test_predict_rejects_a_single_item():
    with pytest.raises(ValueError, match=r"single item as \[item\]"):
        fit_trees(CLOUDS).predict(CLOUDS[0])


def test_predict_rejects_items_to_which_its_stages_were_applied():
    with pytest.raises(ValueError, match="unit"):
        fit_trees(CLOUDS, pipeline=["arcsinh"]).predict(ballast.Arcsinh().fit_transform(CLOUDS))
