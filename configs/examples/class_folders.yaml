# One file per cloud, in one directory per class. These are OFF files; CSV and NPY also work.
dataset: {type: files, path: data/clouds}
pipeline:
  - {type: cech}
  - {type: birth_persistence}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
