seed: 0
design:
  name: file
  path: /tmp/study/partly.csv
  target: kind
  impute: false
  separator: auto
  decimal: auto
  header: auto
penalty: {name: ridge, lambda: 0.1}
intercept: true
standardize: true
steps:
  - {suggest: {selector: margin, batch: 10}}
title: file_suggest
replicates: 1
keep_cells: false
figures: none
sweep:
  loss: [logistic, squared_hinge]
