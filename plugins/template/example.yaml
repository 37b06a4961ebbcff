design: {name: gaussian, d: 500, alpha: 2, link: linear, noise: {name: student, dof: 3, scale: 0.5}}
loss: {name: log_cosh, width: 0.5}
penalty: {name: ridge, lambda: 0.1}
steps: [loo, theory]
