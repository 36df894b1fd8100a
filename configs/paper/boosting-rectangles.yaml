# The paper's Figure 4: the first four rectangles of boosting, where sizes and numbers of points are
# random. The paper gives neither their ranges nor the noise.
dataset:
  type: classes
  per_class: 250
  noise: 0.1
  classes:
    torus: {type: torus, points: [300, 700], scale: [0.75, 1.25], radius: 4, tube: 2}
    sphere: {type: sphere, points: [300, 700], scale: [0.75, 1.25], radius: 6}
pipeline:
  - {type: cech, dimensions: [1]}
  - {type: birth_persistence}
model: {type: bba, regions: rectangles, rounds: 4}
evaluation: {type: holdout, test_fraction: 0.5, repeats: 5}
