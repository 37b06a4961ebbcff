seed: 0
design:
  name: file
  path: /tmp/study/train.csv
  target: kind
  positive: [up]
  features: [a, b]
  impute: false
  separator: auto
  decimal: auto
  header: auto
penalty: {name: ridge, lambda: 0.1}
intercept: true
standardize: true
steps:
  - {fit: {tolerance: 1e-08}}
  - {loo: {method: auto}}
title: file_classes
replicates: 1
keep_cells: false
figures: none
sweep:
  loss: [logistic, squared_hinge, square, pseudo_huber]
