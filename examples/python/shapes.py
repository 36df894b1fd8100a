"""Shapes: tell noisy tori from spheres by their persistence diagrams. The clouds are generated."""

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

import ballast

sizes = {"points": 200, "scale": [0.8, 1.2]}
clouds, y = ballast.datasets.make_classes(
    {"torus": {"type": "torus", **sizes}, "sphere": {"type": "sphere", **sizes}},
    per_class=40,
    noise=0.3,
)
train, test, y_train, y_test = train_test_split(clouds, y, stratify=y, random_state=0)

model = make_pipeline(
    ballast.Cech(dimensions=[1, 2]), ballast.BirthPersistence(), ballast.BBAClassifier(rounds=5)
)
model.fit(train, y_train)
print(f"held-out accuracy: {model.score(test, y_test):.2f}")
print(model[-1].regions_.description[0])

diagrams = ballast.Cech(dimensions=[0, 1, 2]).fit_transform(test)
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 6), layout="constrained")
ballast.plot.plot_diagram(diagrams[0], ax=left)
ballast.plot.plot_regions(model, test, y_test, ax=right)
figure.savefig("shapes.png")
