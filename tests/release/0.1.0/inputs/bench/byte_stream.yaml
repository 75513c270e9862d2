# Counted and weighted sums over 1 GiB, from the shortest fragments that should run at full speed to a single one.
workload: byte_stream
input: {generate: random, dtype: uint8, shape: [1GiB]}
placement: [global, scratch, scratch_replicated, shuffle]
measure: {budget: 0.2, min_samples: 5}
sweep:
  fragment: [1KiB, 1GiB]

cases:
  - name: count
    count: GC

  - name: weights
    weights: {generate: random, dtype: int32, shape: [256], low: -1000000, high: 1000000}
