"""From GUDHI or giotto-tda: keep your diagrams, or replace one step. The clouds are generated."""

import gudhi
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import ballast

clouds, y = ballast.datasets.make_orbits(per_class=40, points=300, rates=[2.5, 4.3])

# GUDHI's lists of (dimension, (birth, death)) are valid items. Ballast's values are radii.
trees = [
    gudhi.AlphaComplex(points=cloud).create_simplex_tree(output_squared_values=False)
    for cloud in clouds
]
gudhi_diagrams = [tree.persistence(homology_coeff_field=2) for tree in trees]
diagrams = ballast.Cech().fit_transform(clouds)
distance = gudhi.bottleneck_distance(diagrams[0][1], trees[0].persistence_intervals_in_dimension(1))
print(f"bottleneck distance to GUDHI's H1 diagram: {distance:.0e}")

# So is giotto-tda's array of rows (birth, death, dimension), padded with points on the diagonal.
row_count = max(len(h1) for _, h1 in diagrams)
giotto_diagrams = np.tile([0.0, 0.0, 1.0], (len(clouds), row_count, 1))
for rows, (_, h1) in zip(giotto_diagrams, diagrams, strict=True):
    rows[: len(h1), :2] = h1

model = make_pipeline(ballast.PersistenceImage(channels=["H1"]), SVC())
for name, items in {
    "GUDHI": gudhi_diagrams,
    "giotto-tda": giotto_diagrams,
    "Ballast": diagrams,
}.items():
    print(f"held-out accuracy: {cross_val_score(model, items, y).mean():.2f} ({name}'s format)")
