import io
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.pipeline import make_pipeline

import ballast
from ballast.plot import plot_barcode, plot_diagram, plot_landscape, plot_regions

DIAGRAM = [np.array([[0, 1], [0, np.inf]]), np.array([[1.0, 3.0], [1.0, 3.0], [2.0, 2.5]])]
DIAGRAM_PLOTS = [plot_diagram, plot_barcode, plot_landscape]
INVALID_FORMULA = r"$\undefined{$"


@pytest.fixture
def ax():
    return Figure(dpi=30).add_subplot()


def render(ax):
    ax.figure.savefig(io.BytesIO(), format="raw")


def get_legend_texts(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def make_cohort(columns=("a", "b", "c")):
    """Return samples with heavy tails, of which the second class has a larger last column."""
    y = np.arange(20) % 2
    points = np.random.default_rng(1).lognormal(3, 1, (20, 30, len(columns)))
    points[y == 1, :10, -1] *= 30
    return [pd.DataFrame(cloud, columns=columns) for cloud in points], y


def make_trees(**options):
    return ballast.TreesClassifier(boxes=50, rounds=5, early_stopping=False, **options)


def test_plot_diagram_draws_infinite_deaths_above_all_others(ax):
    h0, h1 = (points.get_offsets() for points in plot_diagram(DIAGRAM, ax=ax).collections)
    np.testing.assert_array_equal(h1, [[1, 3], [2, 2.5]])
    assert 3 < h0[1, 1] < ax.get_ylim()[1]


def test_plot_diagram_accepts_gudhi_pairs(ax):
    assert get_legend_texts(plot_diagram([(2, (1.0, 2.0)), (0, (0.0, 1.0))], ax=ax)) == ["H0", "H2"]


def test_plot_diagram_converts_rotated_points_to_deaths(ax):
    rotated = ballast.BirthPersistence().fit_transform([DIAGRAM])[0]
    points = plot_diagram(rotated[1], ax=ax).collections[0].get_offsets()
    np.testing.assert_array_equal(points, [[1, 3], [2, 2.5]])


def test_plot_diagram_overlays_channels_of_the_same_name(ax):
    first, second = ballast.Cech().fit_transform(np.random.default_rng(1).random((2, 20, 2)))
    plot_diagram([first[1], second[1]], labels=["first", "second"], ax=ax)
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), first[1])
    np.testing.assert_array_equal(ax.collections[1].get_offsets(), second[1])


def test_plot_barcode_keeps_the_longest_bars_with_multiplicity(ax):
    bars = plot_barcode(DIAGRAM, max_bars=2, ax=ax).collections[1].get_segments()
    assert [bar[:, 0].tolist() for bar in bars] == [[1, 3], [1, 3]]
    assert get_legend_texts(ax) == ["H0", "H1 (longest 2 of 3)"]


def test_plot_landscape_draws_the_tent_of_each_finite_bar(ax):
    lines = plot_landscape(DIAGRAM, ax=ax).lines
    np.testing.assert_allclose(
        [line.get_ydata().max() for line in lines], [0.5, 1, 1, 0.25], atol=0.01
    )


@pytest.mark.parametrize("plot", DIAGRAM_PLOTS)
@pytest.mark.parametrize("diagram", [[], np.empty((0, 2)), [[2, np.inf]]], ids=str)
def test_diagram_without_finite_bars_is_rendered(plot, diagram, ax):
    render(plot(diagram, ax=ax))
    assert len(ax.texts) == 1  # a note, or the label of the line at infinity


@pytest.mark.parametrize("plot", DIAGRAM_PLOTS)
def test_labels_are_not_parsed_as_formulas(plot, ax):
    render(plot(DIAGRAM, labels=[INVALID_FORMULA, "_private"], ax=ax))
    assert get_legend_texts(ax)[1] == "_private"


def test_plot_diagram_rejects_several_items(ax):
    with pytest.raises(ValueError, match=r"one item, such as diagrams\[0\]"):
        plot_diagram([DIAGRAM, DIAGRAM], ax=ax)


def test_plot_diagram_names_the_missing_dependency(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(ModuleNotFoundError, match="pip install matplotlib"):
        plot_diagram(DIAGRAM)


@pytest.mark.parametrize("is_sklearn_pipeline", [False, True])
def test_plot_regions_uses_the_units_of_the_data(is_sklearn_pipeline, ax):
    X, y = make_cohort()
    stages = [ballast.Arcsinh(), ballast.Standardise()]
    trees = make_trees(sides=1, pipeline=None if is_sklearn_pipeline else stages)
    model = make_pipeline(*stages, trees) if is_sklearn_pipeline else trees
    plot_regions(model.fit(X, y), X, y, axes=["c", "a"], ax=ax)
    drawn_points = ax.collections[0].get_offsets()
    np.testing.assert_allclose(np.sort(drawn_points[:, 0]), np.sort(pd.concat(X)["c"]))
    drawn_side = np.sort(ax.patches[0].get_xy()[:, 0])[[0, -1]]
    np.testing.assert_allclose(drawn_side, np.clip(trees.regions_.bounds[0]["c"], *ax.get_xlim()))


def test_plot_regions_draws_a_ball_as_a_dashed_projection(ax):
    X, y = make_cohort()
    model = ballast.BBAClassifier(rounds=1, pipeline=["log"]).fit(X, y)
    outline = plot_regions(model, X, ax=ax).patches[0]
    region = model.regions_.iloc[0]
    distances = np.linalg.norm(np.log(outline.get_xy()) - region.centre[:2], axis=1)
    assert distances.max() == pytest.approx(region.radius)
    assert outline.get_linestyle() == "--"


def test_plot_regions_encloses_only_infinite_bars_if_the_region_does(ax):
    X = [[[0, 1 + index / 10], *[[0.5, np.inf]] * (index % 2)] for index in range(10)]
    model = ballast.BBAClassifier(rounds=1, kind="diagram").fit(X, np.arange(10) % 2)
    outline = plot_regions(model, X, ax=ax).patches[0].get_path()
    points = ax.collections[0].get_offsets()
    np.testing.assert_array_equal(outline.contains_points(points), points[:, 0] == 0.5)


def test_plot_regions_gives_each_item_a_row_for_one_axis(ax):
    X, y = make_cohort(columns=["a"])
    rows = plot_regions(make_trees().fit(X, y), X, ax=ax).collections[0].get_offsets()[:, 1]
    assert np.bincount(rows.astype(int)).tolist() == [30] * 20


def test_plot_regions_does_not_parse_names_as_formulas(ax):
    X, y = make_cohort(columns=["a", INVALID_FORMULA])
    labels = np.array(["_b", INVALID_FORMULA])[y]
    render(plot_regions(make_trees().fit(X, labels), X, labels, ax=ax))
    assert "undefined" in ax.get_ylabel()


def test_plot_regions_adds_a_colour_bar_for_numeric_targets(ax):
    X, y = make_cohort()
    targets = y + np.linspace(0, 0.1, 20)
    plot_regions(ballast.TreesRegressor(boxes=50, rounds=5).fit(X, targets), X, targets, ax=ax)
    assert ax.collections[0].colorbar is not None


@pytest.mark.parametrize(
    ("options", "message"),
    [({"channel": "H1"}, "points"), ({"axes": ["d"]}, "'a', 'b', 'c'"), ({"y": [0]}, r"\(20,\)")],
)
def test_plot_regions_rejects_invalid_argument(options, message, ax):
    X, y = make_cohort()
    with pytest.raises(ValueError, match=message):
        plot_regions(make_trees().fit(X, y), X, ax=ax, **options)
