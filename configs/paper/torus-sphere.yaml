# The paper's section 3.3: a torus against a sphere under increasing noise, from H1 with ten balls.
dataset:
  type: classes
  per_class: 250
  classes:
    torus: {type: torus, points: 500, radius: 4, tube: 2}
    sphere: {type: sphere, points: 500, radius: 6}
pipeline:
  - {type: cech, dimensions: [1]}
  - {type: birth_persistence}
model: {type: bba, regions: balls, rounds: 10}
evaluation: {type: holdout, test_fraction: 0.5, repeats: 10}
sweep:
  dataset.noise: [0, 1, 4]
