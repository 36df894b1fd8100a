# Orbit5K from the raw points and their diagrams. Positions are more informative than topology
# here, so this is not comparable with published results on diagrams.
extends: orbit5k-topology.yaml
pipeline:
  - {type: cech, dimensions: [0, 1], keep: true}
  - {type: birth_persistence}
