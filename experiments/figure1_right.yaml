# Cui (2026), figure 1, right: ridge regression on CT slices at alpha = 1, beside the Gaussian reference.
# The hold-out leaves n = d = 384 of the first 682 rows to train on. For the whole set of 53,500 rows, run with
# design.path=FILE design.holdout=53116. docs/data.md says where to get it.
title: Influence on CT slices, beside the Gaussian reference
seed: 1
design: {name: file, path: ../../shared/data/ct_slices_first682.csv.gz, target: reference, drop: patientId, holdout: 298}
loss: square
penalty: {name: ridge, lambda: 0.1}
steps: [loo, theory]
