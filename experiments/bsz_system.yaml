# System (1.3) of Bellec, Shen and Zhang (2021) against simulation: with no penalty, |w - beta|^2 tends to r^2.
title: Unpenalised Huber regression under Cauchy noise
seed: 1
design: {name: gaussian, d: 150, link: linear, noise: cauchy}
loss: {name: huber, delta: 1}
steps: [fit, {theory: {laws: false, spectrum: false}}]
replicates: 40
sweep:
  design.alpha: [2, 2.5, 3.3333, 5, 7, 10]
figures:
  - {file: error, x: design.alpha, y: [theory.excess_test_error, fit.excess_test_error], y_label: "|w - beta|^2"}
