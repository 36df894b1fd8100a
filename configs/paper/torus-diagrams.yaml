# The paper's Figure 1: the diagrams of a torus, as its sample grows.
experiment: diagrams
dataset: {type: torus, per_class: 1, radius: 4, tube: 2}
pipeline:
  - {type: cech, dimensions: [0, 1, 2]}
sweep:
  dataset.points: [100, 200, 500, 1000]
