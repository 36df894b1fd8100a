# The kernels of the paper's Table 1, on the same splits as orbit5k.yaml.
dataset: {type: orbits, per_class: 1000, points: 1000, rates: [2.5, 3.5, 4.0, 4.1, 4.3]}
pipeline:
  - {type: cech, dimensions: [0, 1]}
model: {type: svm}
evaluation: {type: holdout, test_fraction: 0.3, repeats: 10}
sweep:
  model.representation:
    - {type: scale_space}
    - {type: weighted_gaussian}
    - {type: sliced_wasserstein, cells: 200}
    - {type: fisher}
