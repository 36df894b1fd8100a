# Do the loops of Poisson and Ginibre clouds differ? `--set experiment=region_test` shows where.
experiment: permutation_test
dataset:
  type: classes
  per_class: 50
  classes:
    poisson: {type: poisson, points: 30}
    ginibre: {type: ginibre, points: 30}
pipeline:
  - {type: cech, dimensions: [1]}
permutations: 999
