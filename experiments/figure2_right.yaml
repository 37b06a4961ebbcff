# Cui (2026), figure 2, right: the mean influence against alpha. The grid and the five replicates are our choice.
title: Mean influence against sample complexity
seed: 1
design: {name: gaussian, d: 1000, link: linear, noise: {name: gaussian, sd: 0.1}}
loss: square
penalty: ridge
steps: [loo, {theory: {laws: false, spectrum: false}}]
replicates: 5
sweep:
  penalty.lambda: [0.01, 0.1, 0.2, 0.5, 1]
  design.alpha: [0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3]
figures:
  - {file: mean_influence, x: design.alpha, y: [theory.influence_mean, loo.influence_mean], bars: sd, y_label: mean influence}
