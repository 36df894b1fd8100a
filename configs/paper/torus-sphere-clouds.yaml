# The paper's Figure 2: a torus and a sphere under increasing noise.
extends: torus-sphere.yaml
experiment: diagrams
dataset: {per_class: 1}
pipeline: []
