# The quad loop, with its table in each placement worth trying. It is bound by arithmetic and not by memory, so
# 64 MiB fill a GPU.
name: m2m direct
workload: contraction
size: 64MiB
algorithm: direct
placement: [global, scratch, constant]
measure: {budget: 0.2, min_samples: 3}
sweep:
  order: [5, 10, 20]
