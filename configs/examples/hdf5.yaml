# An HDF5 array of items x points x coordinates, and an array `label`.
dataset: {type: hdf5, path: data/clouds.h5, data: points}
model: {type: bba, rounds: 5}
evaluation: {type: cross_validation, folds: 3}
