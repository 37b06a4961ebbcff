# Coverage across covariances, row tails and noises, with the covariance known and unknown.
title: Coverage on synthetic rows
seed: 1
design: {name: elliptical, n: 300, d: 150, link: linear, beta: {name: bernoulli, probability: 0.1}}
loss: huber
penalty: {name: elastic_net, l1: 0.06, l2: 0.05}
steps: [infer]
replicates: 100
sweep:
  infer.method: [known, projected, published]
  design.covariance: [identity, {name: ar1, rho: 0.8}]
  design.scale: [discrete, {name: student, dof: 3}]
  design.noise: [gaussian, cauchy]
figures: [{name: scatter, file: coverage, table: means, x: infer.coverage_zero, y: infer.coverage_nonzero}]
