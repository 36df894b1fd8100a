# The paper's Table 5: the time to fit one weak learner on 90% of a graph dataset, compared with
# logistic regression on persistence images, and a random forest on ATOL.
extends: graphs.yaml
pipeline:
  - {type: graph_persistence, function: hks, times: [10], parts: [Ord0, Ext1], keep_flat: true}
  - {type: merge}
  - {type: birth_persistence}
evaluation: {type: holdout, test_fraction: 0.1, repeats: 3}
select: ~
sweep:
  dataset.path: [graphs/MUTAG, graphs/COLLAB]
  model:
    - {type: smooth, rounds: 1}
    - {type: bba, rounds: 1, centre_count: 20, radii: 10, thresholds: 5}
    - {type: logistic, representation: {type: image, pixels: 40}}
    - {type: trees, method: forest, rounds: 100, representation: {type: atol}}
