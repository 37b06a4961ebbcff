# Cui (2026), figure 4: figure 3 with few rows, where the margin says little.
title: Influence given the margin, at alpha = 0.05
design: {name: gaussian, alpha: 0.05, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [{theory: {margins: [0, 1, 2, 4]}}]
