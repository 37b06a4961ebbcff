# Bellec, Shen and Zhang (2021), tables 2 (Cauchy noise) and 3 (t with 2 degrees of freedom): four tunings each.
# l1 is 1 and 2 over sqrt(n). Beta and the covariance are drawn once.
title: De-biased Huber regression, at n = 200 and d = 300
seed: 1
design:
  name: gaussian
  n: 200
  d: 300
  link: linear
  beta: {name: bernoulli, probability: 0.1, redraw: false}
  covariance: {name: sign_matrix, redraw: false}
loss: {name: huber, delta: 1}
penalty: elastic_net
steps: [{infer: {method: published}}]
replicates: 1000
sweep:
  design.noise: [cauchy, {name: student, dof: 2}]
  penalty.l1: [0.0707107, 0.141421]
  penalty.l2: [0, 0.1]
figures: []
