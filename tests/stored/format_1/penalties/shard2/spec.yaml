seed: 0
design:
  name: gaussian
  link: linear
  noise: {name: gaussian, sd: 1}
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 14
metric: mse
intercept: false
standardize: false
steps:
  - {fit: {tolerance: 1e-08}}
title: penalties
replicates: 1
keep_cells: false
figures: none
sweep:
  loss: [square, {name: huber, delta: 2.0}]
  penalty: [none, ridge, lasso, elastic_net, group_lasso, slope, {name: group_lasso, groups: [a, a, b]}]
