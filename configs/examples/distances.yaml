# The distances between all diagrams, and the Gram matrix of a kernel on them.
experiment: distances
dataset: {type: orbits, per_class: 20, points: 300}
pipeline:
  - {type: cech, dimensions: [1]}
distance: {type: sliced_wasserstein, directions: 10}
kernel: laplacian
