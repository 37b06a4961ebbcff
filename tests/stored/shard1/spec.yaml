seed: 0
design:
  name: gaussian
  link: linear
  noise: none
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 8
loss: square
penalty: {name: ridge, lambda: 0.1}
metric: mse
intercept: false
standardize: false
steps:
  - {fit: {tolerance: 1e-08}}
  - {loo: {method: auto}}
title: s
replicates: 2
keep_cells: true
figures: none
