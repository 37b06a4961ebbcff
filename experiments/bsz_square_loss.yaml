# The square loss, where the trace is n - df and the correction is the de-biased lasso with a degrees-of-freedom term.
title: The de-biased lasso
seed: 1
design:
  name: gaussian
  n: 200
  d: 300
  link: linear
  noise: gaussian
  beta: {name: bernoulli, probability: 0.1, redraw: false}
  covariance: {name: sign_matrix, redraw: false}
loss: square
penalty: lasso
steps: [{infer: {method: published}}]
replicates: 200
sweep:
  penalty.lambda: [0.0707107, 0.141421]
figures: []
