design:
  name: gaussian
  link: linear
  noise: {name: gaussian, sd: 1}
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 14
loss: square
penalty: {name: ridge}
metric: mse
standardize: false
steps:
  - {fit: {}}
  - {loo: {method: auto}}
title: ranges
replicates: 2
keep_cells: false
figures: none
sweep:
  penalty.lambda: {from: 0.01, to: 1, count: 3, scale: log}
  paired: {seed: [1, 2], fit.tolerance: [1.0e-6, 0.00000001], intercept: [true, FALSE]}
