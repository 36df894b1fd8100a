# Time series in the UEA format, with a predefined split. `ballast fetch timeseries/Epilepsy`
# downloads a real dataset.
dataset: {type: ts, path: data/series}
pipeline:
  - {type: steps, differences: [1]}
model: {type: bba, rounds: 5}
evaluation: {type: given_split}
