"""The signatures, docstrings and stubs that come from the option declarations."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import ballast
from ballast import _core, _factories, _stubs
from ballast._base import Estimator
from support import list_estimator_classes


@pytest.mark.parametrize("role", ["stage", "representation", "model"])
def test_every_component_has_an_estimator(role):
    types = {member._component_type for member in list_estimator_classes(Estimator)}
    assert {declaration["name"] for declaration in _core.get_declarations(role)} <= types


def test_public_names_are_unique():
    assert len(set(ballast.__all__)) == len(ballast.__all__)
    assert len(list(_factories._generate_class_factories())) == len(
        _factories.list_class_factories()
    )


def test_new_component_gets_estimators(monkeypatch):
    option = {"name": "depth", "type": "integer >= 1", "required": False, "default": 3, "help": "."}
    declaration = {"name": "new_model", "summary": "New.", "options": [option]}
    declaration |= {"supports_classification": True, "supports_regression": True}
    monkeypatch.setattr(_core, "get_declarations", lambda role: [declaration] * (role == "model"))
    classes = {name: create() for name, create in _factories.list_class_factories().items()}
    assert (
        classes["NewModelClassifier"]().max_depth == classes["NewModelRegressor"]().max_depth == 3
    )


@pytest.mark.parametrize("name", ballast._generated.__all__)
def test_docstring_describes_every_parameter(name):
    member = getattr(ballast, name)
    for parameter in inspect.signature(member).parameters:
        assert f"\n{parameter} : " in member.__doc__.replace("**", "")


def test_signature_has_the_declared_defaults():
    defaults = _core.resolve_config("model", "trees")
    parameters = inspect.signature(ballast.TreesClassifier).parameters
    assert parameters["learning_rate"].default == defaults["rate"]
    assert parameters["weightings"].default == tuple(defaults["weightings"])
    assert parameters["rounds"].kind is inspect.Parameter.KEYWORD_ONLY


@pytest.mark.parametrize(
    ("function", "native_function"),
    [
        (ballast.permutation_test, _core.permutation_test),
        (ballast.region_test, _core.region_test),
        (ballast.class_means, _core.compute_class_means),
        (ballast.RegionMasses, _core.RegionMassesOptions.__init__),
    ],
)
def test_every_declared_option_reaches_the_engine(function, native_function):
    for parameter in function._parameters:
        assert parameter.option is None or f" {parameter.option}: " in native_function.__doc__


@pytest.mark.parametrize(
    ("construct", "message"),
    [
        (lambda: ballast.Cech(dimension=1), "unexpected keyword argument 'dimension'"),
        (lambda: ballast.Cech([0]), "too many positional"),
        (ballast.Subsample, "missing a required argument: 'points'"),
    ],
)
def test_constructor_checks_its_arguments(construct, message):
    with pytest.raises(TypeError, match=message):
        construct()


def test_stub_is_current():
    stub = Path(ballast.__file__).with_name("_generated.pyi").read_text()
    command = "python -m ballast._stubs > python/ballast/_generated.pyi"
    assert stub == _stubs.generate_stub(), f"run `{command}`"


def test_import_loads_no_further_library():
    script = """
import sys, sklearn.base
loaded = {name.split(".")[0] for name in sys.modules} | set(sys.stdlib_module_names)
import ballast
print(*{name.split(".")[0] for name in sys.modules} - loaded)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "ballast\n"
