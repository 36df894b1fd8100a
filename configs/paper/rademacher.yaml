# The paper's Theorems 2.3 and 2.4: the complexity of balls falls as N^(-1/2) and grows with the
# dimension. Each measure is one point, as in the proof of the lower bound.
experiment: rademacher
dataset: {type: cube, points: 1}
sweep:
  dataset.per_class: [12, 32, 128, 512, 2048]
  dataset.dimension: [1, 2, 4, 8]
