# The paper's Theorem 3.6: with enough points, a single rectangle separates a torus from a sphere.
dataset:
  type: classes
  per_class: 250
  classes:
    torus: {type: torus, points: 320, radius: 4, tube: 2}
    sphere: {type: sphere, points: 320, radius: 6}
pipeline:
  - {type: subsample, points: 320}
  - {type: cech, dimensions: [1]}
  - {type: birth_persistence}
model: {type: bba, regions: rectangles, rounds: 1, centres_per_round: 200}
evaluation: {type: holdout, test_fraction: 0.5, repeats: 3}
sweep:
  pipeline.subsample.points: [5, 10, 20, 40, 80, 160, 320]
