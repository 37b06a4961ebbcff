seed: 0
design: {}
loss: square
penalty: {name: ridge, lambda: 0.1}
steps:
  - {fit: {tolerance: 1e-08}}
title: designs
replicates: 1
keep_cells: false
figures: none
sweep:
  design: [{name: gaussian, d: 3, alpha: 4.0, noise: {name: flip, probability: 0.1}, covariance: ar1, beta: bernoulli}, {name: gaussian, d: 3, n: 12, link: poisson, covariance: sign_matrix, beta: {norm: 0.5}}, {name: gaussian, d: 2, n: 12, link: linear, noise: contaminated, covariance: {name: file, path: /tmp/study/sigma.csv}}, {name: gaussian, d: 3, n: 12, link: linear, noise: cauchy}, {name: elliptical, d: 3, n: 12, link: linear, noise: {name: student, dof: 5}}, {name: elliptical, d: 3, n: 12, link: logistic, scale: {name: discrete, values: [1, 2, 3]}}, {name: elliptical, d: 3, n: 12, scale: lognormal}, {name: elliptical, d: 3, n: 12, scale: {name: student, dof: 6}}, {name: file, path: /tmp/study/train.csv, target: y, features: [a, b]}, {name: planted, rows: {name: file, path: /tmp/study/train.csv, target: y, features: [a, b]}, link: linear}, {name: feature_map, width: 4, rows: {name: gaussian, d: 3, n: 60}}]
