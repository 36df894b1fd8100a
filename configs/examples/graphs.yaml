# Graphs in TU Dortmund's format. `ballast fetch graphs/MUTAG` downloads a real dataset.
dataset: {type: tu, path: data/graphs}
pipeline:
  - {type: graph_persistence, function: hks, times: [1]}
  - {type: vertices}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
