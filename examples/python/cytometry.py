"""Cytometry: find the cell population that marks a diagnosis. The samples are generated.

For FCS files, `ballast.load_dataset("cohort/samples.csv")` returns the items, labels and groups.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, cross_val_score

import ballast

generator = np.random.default_rng(0)
markers = ["CD3", "CD19", "CD34", "CD45"]
# The median intensities of T cells, B cells, granulocytes and blasts.
medians = np.array(
    [[4000, 80, 80, 9000], [80, 3000, 80, 8000], [80, 80, 80, 2500], [80, 80, 3000, 600]]
)

samples, y, subjects = [], [], []
for subject in range(40):
    is_ill = subject % 2 == 1
    fractions = generator.dirichlet([25, 10, 60, 6 if is_ill else 0.3])
    for _visit in range(2):
        cells = medians[generator.choice(4, size=1000, p=fractions)]
        cells = cells * generator.lognormal(0, 0.4, cells.shape) + generator.normal(
            0, 60, cells.shape
        )
        samples.append(pd.DataFrame(cells, columns=markers))
        y.append("leukaemia" if is_ill else "healthy")
        subjects.append(subject)

# Both the outer folds and the model's own validation keep a subject's visits on one side.
model = ballast.SparseClassifier(pipeline=[ballast.Arcsinh(cofactor=150)], max_regions=2)
folds = list(GroupKFold(4).split(samples, y, subjects))
scores = cross_val_score(model, samples, y, cv=folds, params={"groups": subjects})
print(f"held-out accuracy: {scores.mean():.2f}")

# The rules are gates in the instrument's units.
model.fit(samples, y, groups=subjects)
print(model.regions_[["description", "effect", "importance"]].to_string())
ballast.plot.plot_regions(model, samples, y, axes=["CD45", "CD34"])
plt.savefig("cytometry.png")
