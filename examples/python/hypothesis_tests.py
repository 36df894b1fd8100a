"""Hypothesis tests: do two point processes differ in their loops, and where? They are generated."""

import matplotlib.pyplot as plt
import numpy as np

import ballast

processes = {"poisson": {"type": "poisson"}, "ginibre": {"type": "ginibre"}}
clouds, y = ballast.datasets.make_classes(processes, per_class=100)
stages = [ballast.Cech(dimensions=[1])]

# Here the number of points is part of the process, hence mass="count". By default it is taken for
# a sample size, and if it depends on the label, the clouds are subsampled to a common one.
result = ballast.permutation_test(
    clouds, y, pipeline=stages, representation="landscape", mass="count"
)
print(f"p-value: {result.p_value:.3f}")

# The adjusted p-values control the probability of any false finding.
regions = ballast.region_test(clouds, y, pipeline=stages, boxes=300, mass="count").regions
print(regions[["description", "p_value", "mean_ginibre", "mean_poisson"]].head(3).to_string())

# A control: two halves of one class have the same distribution.
control = ballast.permutation_test(clouds[:100], [0, 1] * 50, pipeline=stages, mass="count")
print(f"control: p = {control.p_value:.3f}")

curves = ballast.class_means(
    clouds, y, pipeline=stages, representation=ballast.BettiCurve(range=[0, 0.5])
)
radii = np.linspace(0, 0.5, curves.means.shape[1])
for label, mean, lower, upper in zip(
    curves.classes, curves.means, curves.lower, curves.upper, strict=True
):
    plt.plot(radii, mean, label=label)
    plt.fill_between(radii, lower, upper, alpha=0.3)
plt.gca().set(xlabel="radius", ylabel="mean number of loops, with a 95% band")
plt.legend()
plt.savefig("hypothesis_tests.png")
