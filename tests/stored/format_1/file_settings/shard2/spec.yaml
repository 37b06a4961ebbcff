seed: 0
design: {name: file, target: y, separator: auto, decimal: auto}
loss: square
penalty: none
metric: mse
intercept: true
standardize: true
steps:
  - {fit: {tolerance: 1e-08}}
title: file_settings
replicates: 1
keep_cells: false
figures: none
sweep:
  design.path: [/tmp/study/train.csv, /tmp/study/test.csv]
  paired: {design.rows: [2e1, 1-20, [1-9, 12-24]], design.features: [a, [a, b], [b, site]], design.impute: [True, false, false], design.holdout: [0.20, 3, ~], design.header: [auto, true, auto]}
