# The paper's Theorem 3.7 and Corollary 3.8, for two densities on the square. The integral of f^2 is
# 1 at tilt 0 and 16/9 at tilt 1: `integral` tends to these in H0. That of f^3 is 1 and 4: `ratio_1`
# tends to 4 in H1.
experiment: diagram_limit
dataset: {type: cube, per_class: 3, tilts: [0, 1]}
pipeline: [cech]
deaths: [0.35, 0.7]
sweep:
  dataset.points: [1000, 10000, 100000, 1000000]
  homology: [0, 1]
