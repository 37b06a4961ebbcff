seed: 0
design:
  name: gaussian
  link: sign
  noise: none
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 40
loss: logistic
penalty: {name: ridge, lambda: 0.1}
metric: misclassification
intercept: false
standardize: false
steps:
  - {fit: {tolerance: 1e-08}}
title: steps
replicates: 1
keep_cells: false
figures: none
sweep:
  steps: [[fit], [tune, diagnose], [fit, {delete: {rows: [1, 3-4]}}, search], [infer], [loo, {theory: {laws: false, spectrum: false, z: [0.5+0.1i], orders: 3}}], [fit, subsample], [{plane: {points: 3}}]]
