"""Notebook to cluster: run an estimator as a study, and load its results. The data is generated.

It requires the program `ballast` on the PATH.
"""

import subprocess
from pathlib import Path

from sklearn.pipeline import make_pipeline

import ballast

model = make_pipeline(ballast.Cech(), ballast.BirthPersistence(), ballast.BBAClassifier())
orbits = {"points": 1000, "rates": [2.5, 4.3]}
config = ballast.to_config(
    model,
    dataset={"type": "orbits", "per_class": 30, **orbits},
    evaluation={"type": "cross_validation", "folds": 3},
    sweep={"model.rounds": [1, 10]},
)
Path("study.yaml").write_text(config)

# On a cluster: ballast submit study.yaml --out results/study --time 4:00:00
subprocess.run(["ballast", "run", "study.yaml", "--out", "results/study"], check=True)

results = ballast.load_results("results/study")
print(results.scores.groupby("model.rounds").accuracy.mean())
print(results.predictions.query("label != prediction").head())

# The model of one fold predicts clouds that no part of the study has seen.
new_clouds, y = ballast.datasets.make_orbits(per_class=20, random_state=2, **orbits)
print(f"held-out accuracy: {results.load_model(case=1).score(new_clouds, y):.2f}")
