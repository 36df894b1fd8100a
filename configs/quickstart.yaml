# Classifies five dynamical systems by the persistence diagrams of their orbits. The orbits are
# generated, so this needs no data. `ballast help NAME` lists the options of any component.
dataset: {type: orbits, per_class: 200}
pipeline:
  - {type: cech, dimensions: [0, 1]}
  - {type: merge}
  - {type: birth_persistence}
model: {type: bba, rounds: 20}
evaluation: {type: holdout, test_fraction: 0.3, repeats: 3}
