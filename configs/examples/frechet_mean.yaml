# The mean diagram of each class.
experiment: frechet_mean
dataset: {type: orbits, per_class: 10, points: 100}
pipeline:
  - {type: cech, dimensions: [1]}
