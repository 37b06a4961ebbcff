# Exact leave-one-out influence of all 4000 rows of a logistic model with 2000 features.
seed: 1
design: {name: gaussian, d: 2000, alpha: 2, link: sign}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [fit, loo]
