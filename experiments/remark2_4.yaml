# Cui (2026), remark 2.4: as alpha grows without noise, influence tends to -2 lambda^2 / (1 + lambda)^3 (Y - 1), with
# Y chi-square. Here that is -0.25 (Y - 1).
title: The population limit of influence
design: {name: gaussian, link: linear}
loss: square
penalty: {name: ridge, lambda: 1}
steps: [{theory: {spectrum: false}}]
sweep:
  design.alpha: [1, 10, 100, 1e6]
