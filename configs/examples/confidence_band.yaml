# Which loops of each cloud are signal, at a confidence of 95%: two on a torus, and none on a sphere.
experiment: confidence_band
dataset:
  type: classes
  per_class: 1
  classes:
    torus: {type: torus, radius: 4, tube: 2, points: 2000}
    sphere: {type: sphere, radius: 6, points: 2000}
pipeline:
  - {type: cech, dimensions: [1]}
