# The paper's Figure 6a: a Poisson and a Ginibre process. point-processes.yaml gives Figure 6b.
experiment: diagrams
dataset: {per_class: 1, points: 30}
sweep:
  dataset.type: [poisson, ginibre]
