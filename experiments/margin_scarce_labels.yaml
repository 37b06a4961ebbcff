# Margin selection helps once there are about as many labels as features (alpha = 2), and not when labels are
# scarce (alpha = 0.05), as figures 3 and 4 suggest: compare select.gain_at.800 and select.gain_at.20.
title: Where margin selection stops helping
seed: 1
design: {name: gaussian, d: 400, alpha: 10, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [{select: {selector: margin, start: 10, budget: 800}}]
replicates: 20
