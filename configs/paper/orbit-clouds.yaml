# The paper's Figure 7: an orbit for each rate.
experiment: diagrams
dataset: {type: orbits, per_class: 1, points: 1000}
sweep:
  dataset.rates: [2.5, 3.5, 4.0, 4.1, 4.3]
