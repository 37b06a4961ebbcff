# Tests and direction intervals for two classes.
title: Coverage in classification
seed: 1
design: {name: elliptical, n: 600, d: 150, link: logistic, covariance: ar1, beta: {name: bernoulli, norm: 2}}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [infer]
replicates: 100
sweep:
  infer.method: [known, projected]
  design.scale: [discrete, {name: student, dof: 3}]
