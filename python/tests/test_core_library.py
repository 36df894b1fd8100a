"""Tests of the module as a shared library. CI also runs them on the installed wheel."""

import ast
import subprocess
from pathlib import Path

import gudhi
import h5py
import pytest
from numpy.testing import assert_array_equal

from ballast import _core
from core_support import fit_model, predict_scores


def read_output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def list_declared_names(statements):
    names = {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name
        for node in statements
        if isinstance(node, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)
    }
    return {name for name in names if not name.startswith("_")}


def list_public_attributes(value):
    return {name for name in dir(value) if not name.startswith("_")}


def test_module_exports_only_its_entry_point():
    symbols = read_output("nm", "--dynamic", "--defined-only", "--just-symbols", _core.__file__)
    assert symbols.split() == ["PyInit__core"]


def test_module_does_not_link_mpi():
    assert "libmpi" not in read_output("readelf", "--dynamic", _core.__file__)


def test_stub_declares_the_names_of_the_module():
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    assert list_declared_names(stub.body) == list_public_attributes(_core)
    for node in stub.body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            actual = list_public_attributes(getattr(_core, node.name))
            assert list_declared_names(node.body) == actual, node.name


def test_module_shares_a_process_with_h5py(tmp_path):
    model = fit_model()
    model.save(tmp_path / "model.h5")
    with h5py.File(tmp_path / "model.h5") as file:
        assert "model" in file
        loaded_model = _core.FittedModel.load(tmp_path / "model.h5")
    assert_array_equal(predict_scores(loaded_model), predict_scores(model))


def test_module_shares_a_process_with_gudhi():
    with pytest.raises(ValueError, match="invalid YAML"):
        _core.parse_yaml("[1")
    assert gudhi.DelaunayCechComplex(points=[[0, 0], [2, 0]]).create_simplex_tree().dimension() == 1
