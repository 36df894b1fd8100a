# A representation that `ballast transform` can then apply to new clouds.
experiment: represent
dataset: {type: files, path: data/clouds}
pipeline: [cech]
representation: {type: image, pixels: 10}
