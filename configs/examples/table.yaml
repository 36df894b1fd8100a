# One CSV file with a row for each point. `id` identifies each point's cloud, and the columns
# without a role are the coordinates.
dataset: {type: table, path: data/points.csv, id: id, label: label}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
