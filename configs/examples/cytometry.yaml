# FCS files named by a list. The visits of a subject are pooled; with `group: subject` instead they
# would be separate items that stay in one fold.
dataset: {type: files, path: data/cytometry/samples.csv, id: subject, label: diagnosis}
pipeline:
  - {type: arcsinh, cofactor: 150}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
