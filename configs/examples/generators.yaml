# Generators as classes: noisy tori against spheres, of random size and number of points.
dataset:
  type: classes
  per_class: 12
  noise: 0.2
  classes:
    torus: {type: torus, radius: 4, tube: 2, scale: [0.8, 1.2], points: [200, 300]}
    sphere: {type: sphere, radius: 6, scale: [0.8, 1.2], points: [200, 300]}
pipeline:
  - {type: cech, dimensions: [1]}
  - {type: birth_persistence}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
