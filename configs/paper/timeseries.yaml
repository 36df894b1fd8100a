# The paper's Table 3: a series is the cloud of its steps, with time dropped.
# `ballast fetch NAME` downloads a dataset; missing datasets are reported and skipped.
dataset: {type: ts, path: timeseries/Epilepsy}
pipeline:
  - {type: steps}
model: {type: bba, rounds: 20}
evaluation: {type: given_split, repeats: 10}
select:
  model.regions: [rectangles, balls]
  model.multiclass: [one_versus_all, one_versus_one]
sweep:
  dataset.path:
    - timeseries/Epilepsy
    - timeseries/RacketSports
    - timeseries/SelfRegulationSCP1
    - timeseries/SelfRegulationSCP2
    - timeseries/FingerMovements
    - timeseries/StandWalkJump
    - timeseries/Heartbeat
