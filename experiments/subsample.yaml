# Keeping a fraction of labelled rows, by four rules, when a tenth of the labels are wrong.
title: Choosing among labelled rows
seed: 1
design: {name: gaussian, d: 50, n: 2000, link: sign, noise: {name: flip, probability: 0.1}}
loss: logistic
penalty: {name: ridge, lambda: 0.01}
steps: [subsample]
replicates: 20
