"""Runs the scripts in examples/python."""

import os
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "python").glob("*.py"))


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda script: script.stem)
def test_example_prints_a_result_far_from_chance(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(os.environ["BALLAST_PROGRAM"]).parent), prepend=os.pathsep)
    runpy.run_path(script, run_name="__main__")
    plt.close("all")
    output = capsys.readouterr().out
    if script.stem == "without_labels":
        assert "sizes: [20 15  1]" in output
        assert "significant loops: 3" in output
        return
    # All other examples have two classes of equal size.
    accuracies = list(map(float, re.findall(r"^held-out accuracy: (\S+)", output, re.MULTILINE)))
    p_values = list(map(float, re.findall(r"^p-value: (\S+)", output, re.MULTILINE)))
    assert accuracies or p_values
    assert min(accuracies, default=1) >= 0.8
    assert max(p_values, default=0) <= 0.01
