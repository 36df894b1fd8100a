# Images as NPY arrays. Signals and volumes are read in the same way.
dataset: {type: files, path: data/images, kind: image}
pipeline:
  - {type: cubical, sets: superlevel}
  - {type: birth_persistence}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
