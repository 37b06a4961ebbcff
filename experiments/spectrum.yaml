# The Hessian's spectrum and its inverse powers, beside those of one fit.
title: The Hessian of logistic regression
seed: 1
design: {name: gaussian, d: 1500, alpha: 3, link: logistic, beta: {name: sphere, norm: 2}}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [loo, {theory: {orders: [1, 2, 3, 4], z: [0, -0.1, 0.2+0.05i]}}]
