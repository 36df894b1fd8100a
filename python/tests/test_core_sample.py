import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ballast import _core
from ballast._items import make_items

POINTS = np.arange(24.0).reshape(8, 3)


def round_trip(kind, values, **options):
    return make_items(_core.Sample([_core.Channel(kind)], [values], **options))


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefdgO", ">f8", ">i4"])
def test_sample_reads_every_real_dtype(dtype):
    points = (POINTS - 4 * (np.dtype(dtype).kind in "if")).astype(dtype)
    assert_array_equal(round_trip("cloud", [points])[0], points.astype(float))


@pytest.mark.parametrize(
    "points",
    [
        np.asfortranarray(POINTS),
        POINTS[::-2, ::-1],
        np.broadcast_to(POINTS[1], (4, 3)),
        np.frombuffer(b"\0" + POINTS.tobytes(), offset=1).reshape(8, 3),
        POINTS.tolist(),
    ],
    ids=["column_major", "reversed", "broadcast", "unaligned", "list"],
)
def test_sample_reads_any_memory_layout(points):
    assert_array_equal(round_trip("cloud", [points])[0], points)


def test_sample_splits_a_dense_array_on_its_first_axis():
    clouds = POINTS.reshape(2, 4, 3).transpose(1, 2, 0)
    assert_array_equal(round_trip("cloud", clouds), clouds)


def test_sample_round_trips_a_ragged_array():
    ragged = {"points": POINTS, "offsets": np.array([0, 3, 3, 8]), "weights": np.arange(8.0)}
    actual = _core.Sample([_core.Channel("cloud")], [ragged]).get_ragged(0)
    np.testing.assert_equal(actual, ragged)


def test_sample_makes_diagrams_canonical():
    [[diagram]] = round_trip("diagram", [[[2, 3], [1, 1], [0, np.inf], [2, 3]]])
    assert_array_equal(diagram, [[0, np.inf], [2, 3], [2, 3]])


def test_sample_merges_only_adjacent_points_of_a_transformed_diagram():
    diagram = [[2, 3], [2, 3], [0, 0], [2, 3]]
    sample = _core.Sample([_core.Channel("diagram")], [[diagram]], is_transformed=True)
    assert sample.get_ragged(0)["weights"].tolist() == [2, 1, 1]


@pytest.mark.parametrize("weight", [0.5, 2.0**30], ids=["fraction", "large_multiplicity"])
def test_diagram_keeps_weights_that_repetition_cannot_represent(weight):
    [[diagram]] = round_trip("diagram", [{"points": [[0.0, 1.0]], "weights": [weight]}])
    assert (diagram.tolist(), diagram.weights.tolist()) == ([[0, 1]], [weight])


def test_sample_round_trips_a_graph():
    (graph,) = round_trip("graph", [(3, [[2, 1], [0, 1], [1, 2]], POINTS[:3], [[9], [4], [7]])])
    assert (graph.vertex_count, graph.edges.tolist()) == (3, [[0, 1], [1, 2]])
    assert_array_equal(graph.attributes, POINTS[:3])
    assert graph.edge_attributes.tolist() == [[4], [7]]


@pytest.mark.parametrize("is_enabled", [False, True])
def test_make_items_restores_the_garbage_collector(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        round_trip("cloud", [POINTS])
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


def test_sample_reads_condensed_distances_in_scipy_order():
    (matrix,) = round_trip("distances", [np.arange(1, 7)])
    assert matrix[0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("cloud", np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        ("cloud", POINTS.astype(complex), "got dtype complex128"),
        ("cloud", [[1, 2], [3]], "rectangular"),
        ("cloud", None, "got NoneType"),
        ("cloud", np.ma.masked_equal(POINTS, 0), "masked"),
        ("cloud", {"points": POINTS, "weights": [1]}, "expected 8 weights"),
        ("image", np.zeros((1,) * 5), "at most 4 axes"),
        ("graph", (2, [[0, 2]], None), r"edge 0: expected a vertex index in \[0, 2\)"),
        ("graph", (2, [], POINTS), "attributes of 2 vertices"),
        ("distances", [[0, 1], [2, 0]], "not symmetric"),
    ],
)
def test_sample_names_the_invalid_item(kind, value, message):
    with pytest.raises(ValueError, match=f"item 5, channel .*{message}"):
        round_trip(kind, [value], first_index=5)


@pytest.mark.parametrize("offsets", [[], [0, 9], [3, 2], [-1, 2], [0, 0.5]])
def test_sample_rejects_invalid_offsets(offsets):
    with pytest.raises(ValueError, match="offsets: expected"):
        round_trip("cloud", {"points": POINTS, "offsets": offsets})


def test_sample_rejects_a_wrong_label_count():
    with pytest.raises(ValueError, match="labels: expected one value for each of 1 items, got 2"):
        round_trip("cloud", [POINTS], labels=["a", "b"])


def test_channel_pickles():
    channel = _core.Channel("diagram", "H1", ["birth", "death"], "radius", 1)
    assert pickle.loads(pickle.dumps(channel)) == channel != _core.Channel("diagram")
