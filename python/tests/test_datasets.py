import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import ballast
from ballast import _core, datasets

DATA = Path(__file__).parents[2] / "configs" / "examples" / "data"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def write_table(directory, **item_columns):
    """Write a table with 5 points for each item. Return its path and its points."""
    frame = pd.DataFrame(item_columns).rename_axis("id").reset_index()
    frame = frame.loc[frame.index.repeat(5)]
    points = np.random.default_rng(1).normal(size=(len(frame), 2))
    frame.assign(x=points[:, 0], y=points[:, 1]).to_csv(directory / "table.csv", index=False)
    return directory / "table.csv", points


def test_load_dataset_returns_the_points_and_axis_names(tmp_path):
    path, points = write_table(tmp_path, label=["a", "b"] * 3)
    dataset = ballast.load_dataset(path)
    np.testing.assert_array_equal(np.concatenate(dataset.items), points)
    assert dataset.ids.tolist() == list("012345")
    assert dataset.items[0].channel.axes == ["x", "y"]
    assert dataset.groups is None and dataset.split is None


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (["a", "b"] * 6, "U"),
        ([10, 2] * 6, "i"),
        (["2.5", "4"] * 6, "U"),
        (["a", None, "b"] * 4, "O"),
        ([*np.linspace(0.1, 3, 11), np.nan], "f"),
    ],
)
def test_load_dataset_converts_labels(tmp_path, labels, kind):
    actual = ballast.load_dataset(write_table(tmp_path, label=labels)[0]).labels
    assert actual.dtype.kind == kind
    np.testing.assert_array_equal(actual, labels)


def test_load_dataset_without_labels_returns_none(tmp_path):
    path, _ = write_table(tmp_path, label=[None] * 4)
    assert ballast.load_dataset(path, type="table").labels is None


def test_load_dataset_gives_ungrouped_items_distinct_groups(tmp_path):
    path, _ = write_table(tmp_path, label=list("aabb"), group=["s", "s", None, None])
    groups = ballast.load_dataset(path, type="table").groups
    assert groups[0] == groups[1] and len(set(groups)) == 3


@pytest.mark.parametrize(
    ("name", "kind", "stage"),
    [
        ("clouds", "cloud", "cech"),
        ("clouds.h5", "cloud", "cech"),
        ("cytometry/samples.csv", "cloud", "arcsinh"),
        ("diagrams", "diagram", "birth_persistence"),
        ("distances", "distances", "rips"),
        ("graphs", "graph", "graph_persistence"),
        ("images", "image", "cubical"),
        ("series", "series", "steps"),
    ],
)
def test_load_dataset_infers_items_that_estimators_accept(name, kind, stage):
    dataset = ballast.load_dataset(DATA / name)
    assert dataset.channels[0].kind == kind
    model = ballast.BBAClassifier(pipeline=[stage], rounds=3).fit(dataset.items, dataset.labels)
    assert model.score(dataset.items, dataset.labels) > 0.8


def test_load_dataset_split_works_as_cv():
    dataset = ballast.load_dataset(DATA / "series")
    assert sorted(map(len, dataset.split)) == [8, 8]
    model = ballast.BBAClassifier(pipeline=["steps"], rounds=1)
    assert len(cross_val_score(model, dataset.items, dataset.labels, cv=[dataset.split])) == 1


def test_load_dataset_option_replaces_the_inferred_role_of_its_column():
    grouped = ballast.load_dataset(DATA / "cytometry" / "samples.csv")
    pooled = ballast.load_dataset(DATA / "cytometry" / "samples.csv", id="subject")
    assert pooled.groups is None
    assert sorted(pooled.ids) == sorted(set(grouped.groups))


def test_load_dataset_option_keeps_the_inferred_kind():
    assert ballast.load_dataset(DATA / "images", encoding="utf-8").channels[0].kind == "image"


def test_load_dataset_searches_the_data_directory(monkeypatch):
    monkeypatch.setenv("BALLAST_DATA", str(DATA))
    assert ballast.load_dataset("graphs").channels[0].kind == "graph"


def test_load_dataset_warns_about_omitted_columns(tmp_path):
    path, _ = write_table(tmp_path, label=list("abab"), site=list("uvwx"))
    with pytest.warns(UserWarning, match="site"):
        ballast.load_dataset(path, type="table")


def test_load_dataset_rejects_unknown_option():
    with pytest.raises(ValueError, match="lable"):
        ballast.load_dataset(DATA / "clouds", lable="a")


@pytest.mark.parametrize("options", [{}, {"label": "a"}, {"type": "table"}])
def test_load_dataset_reports_missing_path(options):
    with pytest.raises(FileNotFoundError, match="no-such-data"):
        ballast.load_dataset("no-such-data", **options)


def test_every_generated_dataset_type_has_a_function():
    for declaration in _core.get_declarations("dataset"):
        option_names = {option["name"] for option in declaration["options"]} - {"mass"}
        if "path" not in option_names:
            function = getattr(datasets, f"make_{declaration['name']}")
            assert option_names < set(inspect.signature(function).parameters)
            assert pickle.loads(pickle.dumps(function)) is function


def test_make_orbits_passes_its_options():
    clouds, y = datasets.make_orbits(per_class=2, points=7, rates=np.array([2.5, 4.0]))
    assert np.shape(clouds) == (4, 7, 2)
    assert y.tolist() == ["2.5", "2.5", "4", "4"]


def test_make_torus_depends_on_random_state():
    first, repeated, other = (
        datasets.make_torus(per_class=1, random_state=seed)[0] for seed in (3, 3, 4)
    )
    assert np.array_equal(first, repeated) and not np.array_equal(first, other)


def test_make_sphere_lists_its_parameters_for_an_unknown_one():
    with pytest.raises(TypeError, match=r"make_sphere.*n_samples.*per_class"):
        datasets.make_sphere(n_samples=3)


def test_make_cube_returns_the_weights_of_mass_spread():
    with pytest.warns(UserWarning, match="mass='count' to the estimator"):
        first, second = datasets.make_cube(per_class=2, points=3, mass_spread=1)[0]
    assert first.weights.sum() != pytest.approx(second.weights.sum())
