import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ballast import _core
from core_support import fit_model, predict_scores


def test_fitted_model_pickles_with_equal_scores():
    model = fit_model()
    assert_array_equal(predict_scores(pickle.loads(pickle.dumps(model))), predict_scores(model))


def test_fitted_model_unpickles_from_memory_maps(tmp_path):
    model = fit_model()
    joblib.dump(model, tmp_path / "model.joblib")
    loaded_model = joblib.load(tmp_path / "model.joblib", mmap_mode="r")
    assert_array_equal(predict_scores(loaded_model), predict_scores(model))


def test_to_tree_equals_the_saved_file(tmp_path):
    model = fit_model()
    model.save(tmp_path / "model.h5")
    stored = _core.Hdf5Group.open(tmp_path / "model.h5").open_group("model").read_tree()
    np.testing.assert_equal(stored, model.to_tree())


def test_from_tree_names_a_corrupt_entry():
    tree = fit_model().to_tree()
    tree["groups"]["extra"] = {"attributes": {}, "arrays": {"x": None}, "groups": {}}
    with pytest.raises(ValueError, match="extra: x: expected an array"):
        _core.FittedModel.from_tree(tree)


def test_load_raises_file_not_found_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        _core.FittedModel.load(tmp_path / "missing.h5")


def test_load_dataset_raises_file_not_found_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        _core.load_dataset(_core.Context(), str(tmp_path / "missing.csv"))
