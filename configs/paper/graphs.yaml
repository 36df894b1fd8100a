# The paper's Table 2: graphs from two extended diagrams of the heat kernel signature.
dataset: {type: tu, path: graphs/MUTAG}
pipeline:
  # Loops within a clique lie on the diagonal, and are all that a complete graph has.
  - {type: graph_persistence, function: hks, times: [10], parts: [Ord0, Ext1], keep_flat: true}
  - {type: merge}
  - {type: distinct}
  - {type: birth_persistence}
model: {type: bba, regions: balls, centre_count: 100, radii: 10}
evaluation: {type: cross_validation, folds: 10, repeats: 10, select_folds: 5}
select:
  pipeline.distinct.enabled: [false, true]
  model.rounds: [1, 10, 20]
sweep:
  dataset.path:
    - graphs/MUTAG
    - graphs/DHFR
    - graphs/PROTEINS
    - graphs/COX2
    - graphs/IMDB-BINARY
    - graphs/IMDB-MULTI
    - graphs/COLLAB
