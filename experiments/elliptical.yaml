# Rows that are multivariate t with 6 degrees of freedom.
title: Influence on heavy-tailed rows
seed: 1
design: {name: elliptical, d: 1000, alpha: 2, link: sign, scale: {name: student, dof: 6}}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [loo, theory]
replicates: 4
