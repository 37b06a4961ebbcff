# More features than rows: the known covariance against the nodewise lasso.
title: Coverage with more features than rows
seed: 1
design: {name: gaussian, n: 100, d: 150, link: linear, noise: {name: student, dof: 2}, beta: bernoulli}
loss: huber
penalty: {name: elastic_net, l1: 0.1, l2: 0.05}
steps: [infer]
replicates: 100
sweep:
  infer.method: [known, nodewise]
  design.covariance: [identity, {name: ar1, rho: 0.8}, sign_matrix]
