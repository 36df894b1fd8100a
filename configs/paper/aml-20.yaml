# The AML config on the 20 subjects, of 500 cells each, that come with the R package CytoDx.
extends: aml.yaml
dataset:
  path: cytometry/aml-20/fcs_info.csv
  source: https://github.com/hzc363/CytoDx
  file: fcsName
  id: id
  where: ~
evaluation: {type: cross_validation, folds: 5, repeats: 10, positive: aml}
