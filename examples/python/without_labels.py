"""Without labels: clusters, an embedding, outliers, a mean diagram and a band, on generated clouds."""

import matplotlib.pyplot as plt
import numpy as np

import ballast

random = np.random.default_rng(0)


def make_circles(circle_count: int, point_count: int = 100) -> np.ndarray:
    angles = random.uniform(0, 2 * np.pi, circle_count * point_count)
    offsets = 3 * (np.arange(len(angles)) // point_count)
    points = np.column_stack([offsets + np.cos(angles), np.sin(angles)])
    return np.asarray(points + random.normal(scale=0.05, size=points.shape))


clouds = [make_circles(count) for count in [1] * 20 + [2] * 15 + [3]]
cech = ballast.Cech(dimensions=[1])
diagrams = cech.fit_transform(clouds)

k_means = ballast.KMeans().fit(diagrams)  # selects the number of clusters
embedding = ballast.ClassicalMDS(representation="wasserstein").fit_transform(diagrams)
is_outlier = ballast.LocalOutlierFactor().fit_predict(diagrams) == -1
print(f"cluster sizes: {np.bincount(k_means.labels_)}; outliers: {np.flatnonzero(is_outlier)}")

means = ballast.frechet_mean(diagrams, k_means.labels_).means
bands = ballast.confidence_band(clouds[-1:], pipeline=[cech])
print(f"significant loops: {len(bands.signal[0][0])}")

_, axes = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
axes[0].scatter(*embedding.T, c=k_means.labels_, s=np.where(is_outlier, 120, 20))
axes[0].set_title("Clusters; outliers are large")
ballast.plot.plot_diagram(means[1], ax=axes[1]).set_title("The mean of cluster 1")
ballast.plot.plot_diagram(bands.diagrams[0], widths=bands.widths[0], ax=axes[2])
axes[2].set_title("The last cloud, with its 95% band")
plt.savefig("without_labels.png")
