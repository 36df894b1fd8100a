# The AML config on a subset of FlowCAP-II: 357 of the 359 subjects, with 2500 random events each of
# about 26,000, from the challenge's compensated and transformed CSV files of tube 4. files.csv lists
# them, with the columns `file`, `subject` and `label`.
extends: aml.yaml
dataset:
  path: cytometry/aml-tube4/files.csv
  file: file
  id: subject
  where: ~
