# The paper's Figure 5b: accuracy against noise, for ten balls and for logistic regression on
# persistence images.
extends: torus-sphere.yaml
evaluation: {repeats: 5}
sweep:
  dataset.noise: [0, 0.5, 1, 2, 3, 4]
  model:
    - {type: bba, rounds: 10}
    - {type: logistic, representation: image}
