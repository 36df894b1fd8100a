"""Data and assertions that the tests share."""

import os
import subprocess

import numpy as np
import pytest

import ballast

QUICK_TREES = {"rounds": 8, "boxes": 60, "refinements": 0}


def make_clouds(item_count=24, point_count=30, seed=0):
    """Return noisy circles (label 0) and Gaussian blobs (label 1), of varying sizes."""
    random = np.random.default_rng(seed)
    labels = np.arange(item_count) % 2
    clouds = []
    for label in labels:
        points = random.normal(size=(point_count + random.integers(5), 2))
        if label == 0:
            points /= np.linalg.norm(points, axis=1, keepdims=True)
            points += random.normal(scale=0.05, size=points.shape)
        clouds.append(points)
    return clouds, labels


def make_graphs(item_count=40, seed=0):
    """Return small paths and cycles with a chord, many of which are isomorphic."""
    import networkx as nx

    random = np.random.default_rng(seed)
    labels = np.arange(item_count) % 2
    graphs = []
    for label in labels:
        graph = (nx.cycle_graph if label else nx.path_graph)(int(random.integers(7, 10)))
        graph.add_edge(0, int(random.integers(2, 5)))
        graphs.append(graph)
    return graphs, labels


def to_plain(diagrams):
    """Return `diagrams` without their metadata."""
    return [[np.array(diagram) for diagram in item] for item in diagrams]


def list_estimator_classes(base):
    members = (getattr(ballast, name) for name in ballast._generated.__all__)
    return [member for member in members if isinstance(member, type) and issubclass(member, base)]


def make_quick_model(model_class, **parameters):
    """Return an instance with small values for the options that determine the time of a fit."""
    limits = {**QUICK_TREES, "centre_count": 10, "restarts": 1, "steps": 10}
    limits |= {"forest_trees": 20, "boosting_rounds": 8}
    names = model_class().get_params()
    return model_class(**{**{k: v for k, v in limits.items() if k in names}, **parameters})


def assert_items_equal(actual, expected):
    assert len(actual) == len(expected)
    for actual_item, expected_item in zip(actual, expected, strict=True):
        if isinstance(expected_item, list):
            assert_items_equal(actual_item, expected_item)
        else:
            np.testing.assert_array_equal(actual_item, expected_item)


def read_model_bits(file):
    """Return the arrays and attributes of a model file, except those on how files were read."""
    tree = ballast._core.FittedModel.load(file).to_tree()
    config = ballast._core.parse_yaml(tree["attributes"]["config"])
    del config["dataset"], tree["groups"]["reading"]
    tree["attributes"]["config"] = config
    return tree


def run_program(*arguments):
    """Run the command-line program, and return its standard output."""
    program = os.environ.get("BALLAST_PROGRAM")
    if program is None:
        pytest.skip("BALLAST_PROGRAM is not set")
    command = [program, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout
