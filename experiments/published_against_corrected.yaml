# Equation (14) of Cui (2026) beside the corrected equations and simulation. docs/theory.md explains the difference.
title: Published against corrected equations
seed: 1
design: {name: gaussian, d: 400, alpha: 2, link: sign}
loss: logistic
penalty: ridge
metric: log_loss
steps: [loo, {theory: {laws: false}}]
replicates: 12
sweep:
  theory.equations: [corrected, published]
  penalty.lambda: [0.005, 0.01, 0.02, 0.05, 0.1, 0.2]
figures:
  - {file: q2, x: penalty.lambda, y: [theory.Q2_11, theory.simulated.Q2_11], y_label: "Q2[1,1]", log_x: true, log_y: true}
  - {file: mean_influence, x: penalty.lambda, y: [theory.influence_mean, loo.influence_mean], y_label: mean influence on the log loss, log_x: true}
