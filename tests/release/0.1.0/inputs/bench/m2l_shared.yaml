# M2L where expansions share shifts: one, or the 316 of an octree's interaction list. 1 GiB in and as much out.
name: m2l shared
workload: contraction
operator: m2l
order: 10
size: 1GiB
algorithm: [rotation, gemm, tensor]
placement: global
measure: {budget: 0.2, min_samples: 5}
sweep:
  symmetry: [none, real]
  shift_count: [1, 316]
