# The paper's Figure 3: the rectangle that best separates a torus from a sphere, as noise increases.
extends: torus-sphere.yaml
model: {regions: rectangles, rounds: 1, centres_per_round: 200}
evaluation: {repeats: 1}
