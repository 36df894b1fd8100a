# The paper's Theorem 2.3: with unequal masses, the complexity follows their root mean square and
# not their mean, so `constant` does not change.
experiment: rademacher
dataset: {type: cube, per_class: 2000, points: 1, mass: count}
sweep:
  dataset.mass_spread: [0, 0.25, 0.5, 0.75, 1, 1.25]
