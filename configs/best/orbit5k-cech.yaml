# Orbit5K from Cech diagrams alone, with boosted trees.
dataset: {type: orbits, per_class: 1000, points: 1000, rates: [2.5, 3.5, 4.0, 4.1, 4.3]}
pipeline:
  - {type: cech, dimensions: [0, 1]}
  - {type: birth_persistence, channels: [H1], prefix: turned_}  # boxes on both death and persistence
model: {type: trees}
evaluation: {type: holdout, test_fraction: 0.3, repeats: 10}
