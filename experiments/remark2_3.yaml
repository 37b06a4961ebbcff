# Cui (2026), remark 2.3: for the square loss, dfbeta and Cook's distance are multiples of a chi-square variable.
title: dfbeta and Cook's distance under the square loss
seed: 1
design: {name: gaussian, d: 1000, alpha: 2, link: linear, noise: {name: gaussian, sd: 0.35}}
loss: square
penalty: {name: ridge, lambda: 0.1}
steps: [loo, theory]
