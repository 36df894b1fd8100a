# The paper's Table 4: the time to fit one weak learner that separates a torus from a sphere, on 500
# or 3000 training clouds, compared with logistic regression on persistence images. The times are in
# results.h5, under /run/task_seconds. A task may include loading the diagrams, so use the minimum.
extends: torus-sphere.yaml
dataset: {noise: 0}
evaluation: {test_fraction: 0.1, repeats: 3}
sweep:
  dataset.classes:
    - {torus: {type: torus, points: 100}, sphere: {type: sphere, points: 100, radius: 6}}
    - {torus: {type: torus, points: 500}, sphere: {type: sphere, points: 500, radius: 6}}
    - {torus: {type: torus, points: 2000}, sphere: {type: sphere, points: 2000, radius: 6}}
  dataset.per_class: [278, 1667]
  model:
    - {type: smooth, rounds: 1}
    - {type: bba, rounds: 1, centre_count: 20, radii: 10, thresholds: 5}
    - {type: logistic, representation: {type: image, pixels: 40}}
