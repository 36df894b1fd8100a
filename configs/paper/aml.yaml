# The paper's section 4.2: acute myeloid leukaemia in FlowCAP-II (Aghaeepour et al. 2013), from the
# seven markers of one tube. Put the FCS files under FCS/, next to a list AML.csv with the columns
# FCSFileName (the file's number), TubeNumber, SampleNumber and Label.
dataset:
  type: files
  path: cytometry/aml/AML.csv
  source: FlowRepository FR-FCM-ZZYA
  file: "FCS/{FCSFileName:04}.FCS"
  id: SampleNumber
  where: {TubeNumber: 4}
  scaling: stored
pipeline:
  - {type: standardise}
model: {type: bba, regions: balls, rounds: 20}
evaluation: {type: holdout, test_fraction: 0.5, repeats: 10, positive: aml}
