"""Time series: tell sine waves from sawtooth waves. The series are generated."""

import numpy as np
from sklearn.model_selection import train_test_split

import ballast

generator = np.random.default_rng(0)
series, y = [], ["sine", "sawtooth"] * 50
for label in y:
    # The length, the period and the phase are random, so the series cannot be aligned.
    time = np.arange(generator.integers(80, 160))
    phase = time / generator.uniform(15, 30) + generator.random()
    wave = np.sin(2 * np.pi * phase) if label == "sine" else 2.4 * (phase % 1 - 0.5)
    series.append(wave + generator.normal(0, 0.2, len(time)))
train, test, y_train, y_test = train_test_split(series, y, stratify=y, random_state=0)

# The ensemble recognises the series, and selects the stages that `ballast init` would write.
model = ballast.EnsembleClassifier()
model.fit(train, y_train)
print(f"held-out accuracy: {model.score(test, y_test):.2f}")
print(model.members_)
print(model.regions_.description[0])  # the first rule of the sparse member
