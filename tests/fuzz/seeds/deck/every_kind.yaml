workload: lut
seed: 2^20
measure: {precision: 0.02, budget: 1, cache: cold}
table: &table {generate: random, dtype: float16, shape: [4, 1e2], low: -2, high: 3}
cases:
  - &first
    name: first
    indices: {generate: zipf, dtype: uint16, shape: [64KiB], exponent: 1.5}
    placement: [shared, Global]
    output: out.npy
  - <<: *first
    name: second
    output: out.csv
    indices: [[1, 0x2], [-3, 1_000]]
    input: {file: deck.yaml, dtype: uint8}
    constants: [[1, 2.5], [3]]
    count: GC
  - indices: {generate: strided, dtype: int64, shape: 9, stride: 3}
    width: auto
    sweep: {rounds: [1, 2], bounds: [clip, wrap]}
