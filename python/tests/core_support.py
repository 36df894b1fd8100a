"""Helpers of the tests of ballast._core."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

from ballast import _core

FIT_OPTIONS = _core.FitOptions(model="{type: trees, rounds: 5}")


def make_clouds(count=24):
    generator = np.random.default_rng(1)
    return [generator.normal(index % 2, size=(20, 2)) for index in range(count)]


def make_labelled_sample(begin=0, end=24):
    labels = [str(index % 2) for index in range(begin, end)]
    return _core.Sample([_core.Channel("cloud")], [make_clouds()[begin:end]], labels)


def fit_model(context=None, sample=None):
    sample = make_labelled_sample() if sample is None else sample
    return _core.FittedModel.fit(context or _core.Context(), sample, FIT_OPTIONS)


def predict_scores(model):
    return model.predict(_core.Context(), make_labelled_sample())[1]


def run_script(source, launcher=()):
    """Run `source` in a new interpreter, with the names of this module."""
    # An empty package saves each process the import of scikit-learn.
    prologue = f"""
        import sys, types
        sys.modules["ballast"] = types.ModuleType("ballast")
        sys.modules["ballast"].__path__ = [{str(Path(_core.__file__).parent)!r}]
        from ballast import _core
        from core_support import *
    """
    script = textwrap.dedent(prologue) + textwrap.dedent(source)
    return subprocess.run(
        [*launcher, sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
