seed: 0
design:
  name: gaussian
  link: linear
  noise: {name: gaussian, sd: 1}
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 14
loss: square
penalty: {name: ridge, lambda: 0.1}
metric: mse
intercept: false
standardize: false
steps:
  - {fit: {tolerance: 1e-08}}
  - {loo: {method: auto}}
  - {theory: {equations: corrected, laws: true, spectrum: false}}
title: laws
replicates: 2
keep_cells: false
