# The paper's section 3.3: Poisson against Ginibre on the disc, from H1 with ten rectangles.
dataset:
  type: classes
  per_class: 300
  classes:
    poisson: {type: poisson, points: 30}
    ginibre: {type: ginibre, points: 30}
pipeline:
  - {type: cech, dimensions: [1]}
  - {type: birth_persistence}
model: {type: bba, regions: rectangles, centres: grid, rounds: 10}
evaluation: {type: holdout, test_fraction: 0.3333, repeats: 10}
