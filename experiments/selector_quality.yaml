# error_reduction against margin. It was developed on the first five data sets with other seeds;
# credit was not used until it was fixed. docs/data.md says where to get the files.
title: Error reduction against margin
seed: 1000
loss: logistic
penalty: {name: ridge, lambda: 0.05}
metric: misclassification
steps: [{select: {start: 10, budget: 200}}]
replicates: 40
keep_cells: false
sweep:
  design:
    - {name: gaussian, d: 80, n: 3000}
    - {name: elliptical, d: 80, n: 3000}
    - {name: file, path: ../../shared/data/mnist/t10k-images-idx3-ubyte.gz, labels: ../../shared/data/mnist/t10k-labels-idx1-ubyte.gz,
       positive: [0, 2, 4, 6, 8], rows: 5000, holdout: 2000}
    - {name: file, path: ../../shared/data/pneumoniamnist_balanced.npz, array: [train_images, val_images, test_images], holdout: 1000}
    - {name: file, path: ../../shared/data/spam.csv.gz, target: type, holdout: 1500}
    - {name: file, path: ../../shared/data/credit_data.csv, target: Status, holdout: 1500}
  select.selector: [error_reduction, margin]
figures: [{name: scatter, file: gains, table: means, x: select.random_test_error, y: select.test_error}]
