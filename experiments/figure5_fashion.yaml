# Figure 5 on data that Debian ships: apt-get install dataset-fashion-mnist. T-shirts and pullovers are +1, with
# trousers and sandals; shirts and coats, which look much like them, are -1.
title: Where a new point helps, on Fashion-MNIST
seed: 1
design:
  name: feature_map
  rows:
    name: file
    path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
    positive: [0, 1, 2, 5]
  splits: [3000, 47000, 500, 9500]
  width: 1000
  epochs: 10
loss: logistic
penalty: {name: ridge, lambda: 0.1}
metric: misclassification
intercept: false
standardize: false
steps: [{plane: {lambda: 0.01}}]
