# A random forest on images, landscapes and ATOL, on the same splits as graphs.yaml.
dataset: {type: tu, path: graphs/MUTAG}
pipeline:
  - {type: graph_persistence, function: hks, times: [0.1, 10]}
model: {type: trees, method: forest, rounds: 200, columns: 0.1}
evaluation: {type: cross_validation, folds: 10, repeats: 10}
sweep:
  dataset.path:
    - graphs/MUTAG
    - graphs/DHFR
    - graphs/PROTEINS
    - graphs/COX2
    - graphs/IMDB-BINARY
    - graphs/IMDB-MULTI
    - graphs/COLLAB
  model.representation:
    - {type: image, pixels: 10}
    - {type: grid_landscape, levels: 3, nodes: 30}
    - {type: atol, centres: 10}
