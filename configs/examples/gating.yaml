# Flow cytometry: keeps live single cells, then finds a population that predicts the condition.
dataset: {type: files, path: data/flow/samples.csv, label: condition}
pipeline:
  - type: filter
    polygons: [{x: FSC-A, y: SSC-A, vertices: [[4e4, 0], [4e4, 5e4], [2e5, 9e4], [2e5, 0]]}]
    ratios: [{numerator: FSC-A, denominator: FSC-H, bounds: [~, 1.5]}]
    bounds: {LiveDead: [~, 1000]}
  - {type: columns, pick: [CD3, CD38]}
  - {type: logicle}
model: {type: sparse, max_regions: 1}
evaluation: {type: cross_validation, folds: 3}
