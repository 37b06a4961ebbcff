# Cui (2026), figure 5, left: even against odd digits. docs/data.md says where to get the files.
title: Where a new point helps, on MNIST
seed: 1
design:
  name: feature_map
  rows:
    name: file
    path: ../../shared/data/mnist/train-images-idx3-ubyte.gz
    labels: ../../shared/data/mnist/train-labels-idx1-ubyte.gz
    test: ../../shared/data/mnist/t10k-images-idx3-ubyte.gz
    test_labels: ../../shared/data/mnist/t10k-labels-idx1-ubyte.gz
    positive: [0, 2, 4, 6, 8]
  splits: [3000, 50000, 500, 9500]
  width: 1000
  epochs: 10
loss: logistic
penalty: {name: ridge, lambda: 0.1}
metric: misclassification
intercept: false
standardize: false
steps: [{plane: {lambda: 0.01}}]
