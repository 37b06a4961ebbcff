seed: 0
design:
  name: gaussian
  link: sign
  noise: none
  covariance: identity
  beta: {name: sphere, norm: 1, redraw: true}
  d: 3
  n: 30
loss: logistic
penalty: {name: ridge, lambda: 0.1}
metric: misclassification
intercept: false
standardize: false
steps:
  - {select: {start: 8, budget: 10, batch: 1}}
title: selectors
replicates: 1
keep_cells: false
sweep:
  select.selector: [margin, random, oracle, error_reduction, expected_dfbeta, loss_reduction]
