# Real features with simulated labels, after tuning. docs/data.md says where to get the files.
title: Coverage on real features
seed: 1
design: {name: planted, beta: {name: bernoulli, probability: 0.35, norm: 2}}
penalty: elastic_net
steps: [{tune: {method: one_step, count: 10}}, infer]
replicates: 100
sweep:
  design.rows:
    - {name: file, path: ../../shared/data/sonar.csv, target: Class}
    - {name: file, path: ../../shared/data/spam.csv.gz, target: type, rows: 1500}
    - {name: file, path: ../../shared/data/credit_data.csv, target: Status, rows: 1500}
  paired:
    loss: [square, huber, logistic]
    design.link: [linear, linear, logistic]
    design.noise: [gaussian, {name: student, dof: 2}, none]
figures: [{name: scatter, file: coverage, table: means, x: infer.coverage_zero, y: infer.coverage_nonzero}]
