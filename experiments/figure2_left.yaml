# Cui (2026), figure 2, left: label noise flattens the law. The paper's text gives no alpha or lambda for this
# panel; 2 and 0.1 are our choice, as are the five replicates.
title: Label noise flattens the law of influence
seed: 1
design: {name: gaussian, d: 1000, alpha: 2, link: linear, noise: gaussian}
loss: square
penalty: {name: ridge, lambda: 0.1}
steps: [loo, {theory: {spectrum: false}}]
replicates: 5
sweep:
  design.noise.sd: [0, 0.25, 0.6]
