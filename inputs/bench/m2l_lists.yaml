# M2L in double with real symmetry: through the lists of one level of an octree, and streamed.
workload: contraction
operator: m2l
symmetry: real
placement: global
algorithm: rotation
measure: {budget: 20, min_samples: 5, max_samples: 9}
sweep:
  order: [5, 10, 20]

cases:
  - {name: lists, boxes: 16}
  - {name: streaming, size: 256MiB}
