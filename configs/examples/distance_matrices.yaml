# A distance matrix for each item.
dataset: {type: files, path: data/distances, kind: distances}
pipeline:
  - {type: rips}
  - {type: birth_persistence}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
