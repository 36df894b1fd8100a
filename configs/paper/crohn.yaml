# The paper's method on a second cytometry cohort: gut bacteria in Crohn's disease (Rubbens et al.
# 2021). files.csv lists the files, with the columns `file`, `subject` and `label`.
dataset:
  type: files
  path: cytometry/crohn/files.csv
  source: FlowRepository FR-FCM-ZYVH
  id: subject
  columns: [FSC-H, SSC-H, FL1-H, FL3-H]
pipeline:
  - {type: arcsinh, cofactor: 1}
model: {type: bba, regions: balls, rounds: 20}
evaluation: {type: cross_validation, folds: 10, repeats: 10, positive: CD}
