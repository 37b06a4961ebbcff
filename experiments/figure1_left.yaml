# Cui (2026), figure 1, left: the limiting law of influence beside all exact deletions of five data sets.
title: The law of influence in logistic regression
seed: 1
design: {name: gaussian, d: 2000, alpha: 2, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [loo, theory]
replicates: 5
