# The paper's Figure 5a: the bottleneck distance in H1 between a sample and its noisy copy.
experiment: stability
dataset:
  type: classes
  per_class: 100
  classes:
    torus: {type: torus, points: 500, radius: 4, tube: 2}
    sphere: {type: sphere, points: 500, radius: 6}
pipeline:
  - {type: cech, dimensions: [1]}
distance: bottleneck
sweep:
  noise: [0, 0.25, 0.5, 1, 2, 3, 4]
