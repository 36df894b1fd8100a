# Diagrams from another tool, in GUDHI's format. Squared radii become radii.
dataset: {type: files, path: data/diagrams, kind: diagram, unit: squared_radius}
pipeline:
  - {type: birth_persistence}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
