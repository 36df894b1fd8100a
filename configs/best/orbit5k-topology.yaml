# Orbit5K from persistence diagrams: Cech, and the distance to measure, which is sensitive to density.
extends: orbit5k-cech.yaml
pipeline:
  - {type: cech, dimensions: [0, 1]}
  - {type: dtm_grid, neighbours: [5, 30], nodes: 48}
  - {type: cubical, from: dtm5, prefix: dtm5_}
  - {type: cubical, from: dtm30, prefix: dtm30_}
  - {type: birth_persistence}
model:  # more regions, for more channels
  boxes: 12000
  lines: 80
  columns: 0.03
  refinements: 2
  depth: 5
  subsample: 0.85
  rounds: 450
  early_stopping: false
