"""Model files and configs, between Python and the command line."""

import io
import pickle
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ballast
from ballast._models import Model
from support import (
    QUICK_TREES,
    list_estimator_classes,
    make_clouds,
    make_graphs,
    make_quick_model,
    read_model_bits,
    run_program,
)

CLOUDS, LABELS = make_clouds()
# A duplicate, which the internal splits must keep beside its original.
CLOUDS[6] = CLOUDS[0]


def write_files(directory, items, labels, kind="cloud"):
    """Write a file for each item and their list, and return the config's `dataset` section."""
    names = [f"{index:03}.npy" for index in range(len(items))]
    for name, item in zip(names, items, strict=True):
        np.save(directory / name, item)
    pd.DataFrame({"file": names, "label": labels}).to_csv(directory / "list.csv", index=False)
    return {"type": "files", "path": directory / "list.csv", "kind": kind}


def assert_equals_command_line(estimator, X, y, dataset, directory):
    (directory / "config.yaml").write_text(ballast.to_config(estimator.fit(X, y), dataset))
    run_program("train", directory / "config.yaml", "--out", directory / "trained")
    ballast.save_model(estimator, directory / "python.h5")
    expected = read_model_bits(directory / "trained" / "model.h5")
    np.testing.assert_equal(read_model_bits(directory / "python.h5"), expected)


@pytest.mark.parametrize("model_class", list_estimator_classes(Model))
def test_pipeline_gives_the_bits_of_ballast_train(model_class, tmp_path):
    pipeline = make_pipeline(ballast.Cech(), make_quick_model(model_class, random_state=5))
    dataset = write_files(tmp_path, CLOUDS, LABELS)
    assert_equals_command_line(pipeline, CLOUDS, LABELS, dataset, tmp_path)


@pytest.mark.parametrize(
    "stages",
    [
        [
            ballast.Arcsinh(cofactor=0.5),
            ballast.Subsample(20, random_state=5),
            ballast.Standardise(),
        ],
        [ballast.DTMGrid(nodes=10), ballast.Cubical(), ballast.BirthPersistence()],
        [ballast.Rips(keep=True), ballast.PersistenceWeight(prefix="weighted_")],
    ],
    ids=["rescaled", "image", "weighted"],
)
def test_chained_stages_give_the_bits_of_ballast_train(stages, tmp_path):
    pipeline = make_pipeline(*stages, ballast.TreesClassifier(**QUICK_TREES, random_state=5))
    dataset = write_files(tmp_path, CLOUDS, LABELS)
    assert_equals_command_line(pipeline, CLOUDS, LABELS, dataset, tmp_path)


def test_isomorphic_graphs_give_the_bits_of_ballast_train(tmp_path):
    graphs, labels = make_graphs()
    dataset = write_files(tmp_path, list(map(nx.to_numpy_array, graphs)), labels, "graph")
    pipeline = make_pipeline(ballast.GraphPersistence(), ballast.TreesClassifier(**QUICK_TREES))
    assert_equals_command_line(pipeline, graphs, labels, dataset, tmp_path)


def test_series_stages_give_the_bits_of_ballast_train(tmp_path):
    series = [cloud[:, 0] for cloud in CLOUDS]
    dataset = write_files(tmp_path, [values[:, None] for values in series], LABELS, "series")
    stages = [ballast.SeriesSteps(delays=[1]), ballast.Cech()]
    pipeline = make_pipeline(*stages, ballast.TreesClassifier(**QUICK_TREES))
    assert_equals_command_line(pipeline, series, LABELS, dataset, tmp_path)


def make_raw_items(kind):
    """Return items of `kind`, as arrays."""
    if kind == "graph":
        return list(map(nx.to_numpy_array, make_graphs(len(LABELS))[0]))
    if kind == "diagram":
        return [np.array(h0) for h0, _ in ballast.Cech().fit_transform(CLOUDS)]
    if kind == "image":
        return [np.histogram2d(*cloud.T, bins=8)[0] for cloud in CLOUDS]
    return [cloud[:, 0] for cloud in CLOUDS] if kind == "series" else CLOUDS


@pytest.mark.parametrize("kind", ["cloud", "series", "graph", "image", "diagram"])
def test_ensemble_of_raw_items_gives_the_bits_of_ballast_init(kind, tmp_path):
    items = make_raw_items(kind)
    model = make_quick_model(ballast.EnsembleClassifier).fit(items, LABELS)
    arrays = [item[:, None] for item in items] if kind == "series" else items
    dataset = write_files(tmp_path, arrays, LABELS, kind)
    config = yaml.safe_load(ballast.to_config(model, dataset))
    assert_equals_command_line(model, items, LABELS, dataset, tmp_path)
    if kind == "cloud":  # `init` cannot tell the other kinds from the contents of .npy files
        expected = yaml.safe_load(run_program("init", dataset["path"]))["pipeline"]
        resolve = partial(ballast._core.resolve_config, "stage")
        assert list(map(resolve, config["pipeline"])) == list(map(resolve, expected))
    expected = model.predict_proba(items)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(items), expected)
    loaded = ballast.load_model(tmp_path / "python.h5")
    np.testing.assert_array_equal(loaded.predict_proba(items), expected)
    table = pd.read_csv(
        io.StringIO(run_program("predict", tmp_path / "python.h5", dataset["path"]))
    )
    np.testing.assert_allclose(table.filter(regex="^p_"), expected, rtol=1e-5)


def test_saved_pipeline_runs_in_ballast_predict(tmp_path):
    labels = np.array(["ring", "blob"])[LABELS]
    pipeline = make_pipeline(ballast.Cech(), ballast.TreesClassifier(**QUICK_TREES))
    ballast.save_model(pipeline.fit(CLOUDS, labels), tmp_path / "model.h5")
    dataset = write_files(tmp_path, CLOUDS, labels)
    output = run_program("predict", tmp_path / "model.h5", dataset["path"])
    table = pd.read_csv(io.StringIO(output))
    np.testing.assert_array_equal(table["prediction"], pipeline.predict(CLOUDS))
    np.testing.assert_allclose(table.filter(regex="^p_"), pipeline.predict_proba(CLOUDS), rtol=1e-5)


def test_load_model_reads_ballast_train(tmp_path):
    model = ballast.TreesClassifier(**QUICK_TREES, pipeline=[ballast.Cech()], random_state=2)
    dataset = write_files(tmp_path, CLOUDS, LABELS)
    (tmp_path / "config.yaml").write_text(ballast.to_config(model, dataset))
    run_program("train", tmp_path / "config.yaml", "--out", tmp_path / "trained")
    loaded = ballast.load_model(tmp_path / "trained")
    expected = model.fit(CLOUDS, LABELS).predict_proba(CLOUDS)
    np.testing.assert_array_equal(loaded.classes_, [0, 1], strict=True)
    np.testing.assert_array_equal(loaded.predict_proba(CLOUDS), expected)
    np.testing.assert_array_equal(clone(loaded).fit(CLOUDS, LABELS).predict_proba(CLOUDS), expected)


def test_load_model_rejects_another_file(tmp_path):
    (tmp_path / "model.h5").write_text("text")
    with pytest.raises(ValueError, match=r"model\.h5"):
        ballast.load_model(tmp_path)


def test_save_of_the_last_step_warns(tmp_path):
    pipeline = make_pipeline(ballast.Cech(), ballast.TreesClassifier(**QUICK_TREES))
    with pytest.warns(UserWarning, match="save_model"):
        pipeline.fit(CLOUDS, LABELS)[-1].save(tmp_path / "model.h5")


def test_save_model_rejects_stages_with_different_seeds(tmp_path):
    stages = [ballast.Subsample(20, random_state=1), ballast.Subsample(10, random_state=2)]
    pipeline = make_pipeline(*stages, ballast.TreesClassifier(**QUICK_TREES)).fit(CLOUDS, LABELS)
    with pytest.raises(ValueError, match="seeds 1 and 2"):
        ballast.save_model(pipeline, tmp_path / "model.h5")


def test_save_model_rejects_a_step_that_was_refitted(tmp_path):
    pipeline = make_pipeline(ballast.Standardise(), ballast.TreesClassifier(**QUICK_TREES))
    pipeline.fit(CLOUDS, LABELS)[0].fit(CLOUDS[:2])
    with pytest.raises(ValueError, match="output of the previous"):
        ballast.save_model(pipeline, tmp_path / "model.h5")


def test_to_config_uses_config_keys_and_omits_defaults():
    model = ballast.TreesRegressor(learning_rate=0.1, max_depth=np.int64(3), random_state=7)
    pipeline = make_pipeline(ballast.Cech(from_="points", mass="count"), "passthrough", model)
    assert yaml.safe_load(ballast.to_config(pipeline, evaluation={"type": "holdout"})) == {
        "experiment": "regress",
        "seed": 7,
        "dataset": {"mass": "count"},
        "pipeline": [{"type": "cech", "from": "points"}],
        "model": {"type": "trees", "rate": 0.1, "depth": 3},
        "evaluation": {"type": "holdout"},
    }


@pytest.mark.parametrize(
    "last", [ballast.Merge(), ballast.Entropy(), ballast.Wasserstein(p=np.inf)]
)
def test_to_config_of_a_transformer_passes_ballast_check(last, tmp_path):
    dataset = write_files(tmp_path, CLOUDS, LABELS)
    config = ballast.to_config(make_pipeline(ballast.Cech(), last), dataset["path"])
    (tmp_path / "config.yaml").write_text(config)
    output = run_program("check", tmp_path / "config.yaml", "--out", tmp_path / "results")
    assert last._component_type in output


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([StandardScaler(), ballast.TreesClassifier()], "StandardScaler is not a stage"),
        ([ballast.Cech(), StandardScaler()], "StandardScaler"),
        ([ballast.Cech(random_state=1), ballast.TreesClassifier(random_state=2)], "one seed"),
        ([ballast.Cech(dimensions=[-1]), ballast.TreesClassifier()], "dimensions"),
    ],
)
def test_to_config_rejects_what_the_engine_cannot_run(steps, message):
    with pytest.raises(ValueError, match=message):
        ballast.to_config(make_pipeline(*steps))


def test_to_config_accepts_a_loaded_dataset():
    dataset = ballast.load_dataset(type="orbits", per_class=2, points=5)
    config = yaml.safe_load(ballast.to_config(ballast.TreesClassifier(), dataset))
    assert config["dataset"] == {"type": "orbits", "per_class": 2, "points": 5}


@pytest.mark.parametrize("stages", [[], [ballast.Cech()]])
def test_saved_model_keeps_reader_options_of_load_dataset(tmp_path, stages):
    dataset = write_files(tmp_path, CLOUDS, LABELS)
    files = pd.read_csv(dataset["path"])
    files["subject"] = [f"{label}-{index // 4}" for index, label in enumerate(LABELS)]
    files.to_csv(dataset["path"], index=False)
    data = ballast.load_dataset(dataset["path"], type="files", id="subject")
    pipeline = make_pipeline(*stages, ballast.BBAClassifier(rounds=2)).fit(data.items, data.labels)
    ballast.save_model(pipeline, tmp_path / "model.h5")
    output = pd.read_csv(
        io.StringIO(run_program("predict", tmp_path / "model.h5", dataset["path"]))
    )
    assert len(data.ids) < len(CLOUDS)
    assert list(output["id"]) == list(data.ids)
    assert list(output["prediction"]) == list(pipeline.predict(data.items))
