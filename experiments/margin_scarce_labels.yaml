# Margin selection helps once there are about as many labels as features (alpha = 2), and not when labels are
# scarce (alpha = 0.05), as figures 3 and 4 suggest.
title: Where margin selection stops helping
seed: 1
design: {name: gaussian, d: 400, alpha: 10, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [{select: {selector: margin, start: 10, budget: 20}}]
replicates: 20
sweep:
  select.budget: [20, 800]
figures: []
