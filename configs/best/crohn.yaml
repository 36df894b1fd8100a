# The Crohn's cohort, with the model of `ballast init`.
extends: ../paper/crohn.yaml
model: ensemble
