# Cui (2026), figure 3: influence given a row's margins. The margins shown are our choice, and the maps have the two
# margins as their axes, where the paper draws the plane of w and beta.
title: Influence given the margin, at alpha = 2
design: {name: gaussian, alpha: 2, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [{theory: {margins: [0, 1, 2, 4]}}]
