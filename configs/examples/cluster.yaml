# Clusters, a 2-D embedding and outlier scores. Labels are optional, and only colour the report.
experiment: cluster
dataset:
  type: classes
  per_class: 30
  noise: 0.2
  classes:
    thin: {type: torus, radius: 5, tube: 1, points: 300}
    thick: {type: torus, radius: 4, tube: 2, points: 300}
    sphere: {type: sphere, radius: 6, points: 300}
pipeline:
  - {type: cech, dimensions: [1]}
