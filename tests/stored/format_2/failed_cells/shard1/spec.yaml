seed: 0
design:
  name: gaussian
  link: sign
  noise: none
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 8
loss: logistic
metric: misclassification
intercept: false
standardize: false
steps:
  - {fit: {tolerance: 1e-08}}
title: failed_cells
replicates: 1
keep_cells: false
figures: none
sweep:
  penalty: [none, ridge]
