# The quad loop on 1 GiB, with its table in each placement worth trying.
name: m2m direct
workload: contraction
size: 1GiB
algorithm: direct
placement: [global, scratch, constant]
measure: {budget: 0.2, min_samples: 3}
sweep:
  order: [5, 10, 20]
