# The three operators in double, a different shift for each expansion. 1 GiB in and as much out.
workload: contraction
size: 1GiB
placement: global
measure: {budget: 0.1, min_samples: 5}
sweep:
  order: [5, 10, 20]

cases:
  - {name: m2m, operator: m2m, algorithm: factored}
  - {name: l2l, operator: l2l, algorithm: factored}
  - {name: m2m real, operator: m2m, algorithm: factored, symmetry: real}
  - {name: m2l real, operator: m2l, algorithm: rotation, symmetry: real}
