# Every rule on Gaussian rows, beside the oracle that sees the labels.
title: Rules for choosing rows
seed: 1
design: {name: gaussian, d: 80, n: 2000, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [{select: {start: 10, budget: 200}}]
replicates: 10
sweep:
  select.selector: [error_reduction, margin, loss_reduction, expected_dfbeta, mean_influence, oracle]
