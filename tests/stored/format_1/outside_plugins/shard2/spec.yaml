seed: 0
design: {}
loss: {}
penalty: {lambda: 0.1}
steps:
  - {fit: {tolerance: 1e-08}}
title: outside_plugins
replicates: 1
keep_cells: false
figures: none
sweep:
  paired: {design: [{name: saturating, d: 3, n: 12}, {name: file, path: /tmp/study/train.csv, target: y, features: [a, b]}], penalty: [berhu, ridge]}
  loss: [log_cosh, huber]
