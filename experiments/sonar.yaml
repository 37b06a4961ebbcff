# Which of the 208 sonar returns move a logistic model most? docs/data.md says where to get the file;
# give its place with design.path=FILE.
design: {name: file, path: ../../shared/data/sonar.csv, target: Class}
loss: logistic
penalty: {name: ridge, lambda: 0.05}
steps: [fit, {loo: {method: exact}}]
