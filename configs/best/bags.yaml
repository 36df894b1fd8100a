# The config of `ballast init` for multi-instance datasets (bags of feature vectors).
dataset: {type: table, path: bags/Musk1/clean1.data}
pipeline:
  - {type: standardise}
model: ensemble
evaluation: {type: cross_validation, folds: 10, repeats: 10}
sweep:
  dataset:
    - {type: table, path: bags/Musk1/clean1.data, id: 1, ignore: [2], label: 169}
    - {type: table, path: bags/Elephant/elephant.csv, label: 1, id: 2}
