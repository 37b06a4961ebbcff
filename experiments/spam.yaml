# Which e-mails help or harm a spam filter, judged on a held-out third? docs/data.md says where to get the file;
# give its place with design.path=FILE.
seed: 1
design: {name: file, path: ../../shared/data/spam.csv.gz, target: type, holdout: 0.33}
loss: logistic
penalty: {name: ridge, lambda: 0.001}
steps: [fit, {loo: {method: exact}}]
