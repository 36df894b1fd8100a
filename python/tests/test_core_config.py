import math

import numpy as np
import pytest

from ballast import _core


@pytest.mark.parametrize("flow", [False, True])
def test_format_yaml_round_trips(flow):
    value = {"a": [1, -2.5, math.inf, None, True], "b": {"c": "~", "d": "x: y", "e": ""}}
    assert _core.parse_yaml(_core.format_yaml(value, flow)) == value


def test_format_yaml_accepts_numpy_values_and_ranges():
    value = [np.float32(0.5), np.float64(2.5), np.int8(3), np.True_, np.arange(2), range(2)]
    assert _core.format_yaml(value, flow=True) == "[0.5, 2.5, 3, true, [0, 1], [0, 1]]"


def test_format_yaml_names_the_key_of_an_unsupported_value():
    with pytest.raises(ValueError, match="rounds: expected None, .* got object"):
        _core.format_yaml({"rounds": object()})


def test_format_yaml_rejects_a_cycle():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="nested deeper"):
        _core.format_yaml(cycle)


def test_resolve_config_fills_in_declared_defaults():
    trees = next(entry for entry in _core.get_declarations("model") if entry["name"] == "trees")
    defaults = {option["name"]: option["default"] for option in trees["options"]}
    resolved = _core.resolve_config("model", {"type": "trees", "rounds": 7})
    assert resolved["rounds"] == 7
    assert resolved["rate"] == defaults["rate"]


def test_resolve_config_keeps_a_name_that_resembles_a_number():
    assert _core.resolve_config("stage", {"type": "cech", "name": "1.10"})["name"] == "1.10"


def test_get_declarations_reports_capabilities():
    models = {entry["name"]: entry for entry in _core.get_declarations("model")}
    assert models["trees"]["supports_regression"]
    assert models["bba"]["supports_classification"]
    assert not models["bba"]["supports_regression"]
    assert models["nearest_mean"]["supports_classification"]
    representations = {entry["name"]: entry for entry in _core.get_declarations("representation")}
    assert representations["grid_landscape"]["has_vectors"]
    assert representations["euler_curve"]["has_vectors"]
    assert not representations["bottleneck"]["has_vectors"]
