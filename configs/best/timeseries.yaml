# The config of `ballast init` for time series, on the paper's datasets.
extends: ../paper/timeseries.yaml
pipeline: [{type: fourier, keep: true}]
model: ensemble
select: ~
