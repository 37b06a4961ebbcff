seed: 0
design:
  name: file
  path: /tmp/study/train.csv
  target: y
  test: /tmp/study/test.csv
  id: key
  group: site
  weights: w
  drop: [kind]
  impute: false
  separator: auto
  decimal: auto
  header: auto
penalty: {name: ridge, lambda: 0.1}
intercept: true
standardize: true
steps:
  - {tune: {criterion: loo, method: auto, count: 20}}
  - {fit: {tolerance: 1e-08}}
  - {loo: {coefficients: [all], method: auto}}
  - {diagnose: {}}
  - {delete: {rows: 1-3}}
  - {search: {flip: a, most: 2}}
title: file
replicates: 1
keep_cells: true
figures: none
sweep:
  loss: [square, huber]
