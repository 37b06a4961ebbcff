# Cui (2026), figure 5, right: pneumonia in chest X-rays, with the paper's splits scaled to the rows that there are.
# docs/data.md says where to get the file.
title: Where a new point helps, on chest X-rays
seed: 1
design:
  name: feature_map
  rows: {name: file, path: ../../shared/data/pneumoniamnist_balanced.npz, array: [train_images, val_images, test_images]}
  splits: [1000, 3000, 500, 1340]
  width: 2000
  epochs: 50
loss: logistic
penalty: {name: ridge, lambda: 0.1}
metric: log_loss  # on so few test rows, one point changes at most one classification
intercept: false
standardize: false
steps: [{plane: {lambda: 0.01}}]
