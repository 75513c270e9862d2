# Format 1, which every later version must still read. Do not edit.
format: 1
seed: 7
measure: {precision: 0.05, budget: 0.1, min_samples: 3, max_samples: 10, cache: warm}
x-few: &few {placement: [global, shared]}
cases:
  - name: moves
    workload: contraction
    operator: m2m
    count: 1e2
    algorithm: all
    output: moved-{order}-{precision}.npy
    sweep:
      order: [2, 4]
      precision: [float, double]
  - <<: *few
    workload: lut
    table: {values: [0x00, 0x7f, 0xff], dtype: uint8}
    indices: {generate: distinct, shape: 2^10}
    bounds: clip
    sweep:
      indices.distinct: [1, 3]
  - workload: args
    constants: [[0.5, 0, 2], [0, 1]]
    launches: 1_000
    placement: auto
  - workload: accumulate
    array: {generate: random, dtype: double, shape: [8, 4], low: -1, high: 1, seed: 3}
    addend: [1, 2, 3, 4]
  - workload: byte_stream
    input: deck-1.yaml
    count: GC
    fragment: 1KiB
    width: 16
