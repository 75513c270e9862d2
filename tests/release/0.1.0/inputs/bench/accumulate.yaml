# An in-place add on 1 GiB, which is read and written once.
workload: accumulate
array: {generate: random, dtype: float32, shape: [2^26, 4]}
measure: {budget: 0.2, min_samples: 5}

cases:
  - name: add a float4
    addend: [1, 2, 3, 4]
    placement: [global, by_value]

  - name: add an array
    addend: {generate: random, dtype: float32, shape: [2^26, 4]}
    placement: global
    style: [in_place, axpy]
