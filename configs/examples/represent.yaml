# A landscape for each cloud, and each class's mean with its 95% band.
experiment: represent
dataset: {type: orbits, per_class: 40, points: 300}
pipeline:
  - {type: cech, dimensions: [1]}
representation: {type: grid_landscape, levels: 3, nodes: 100}
