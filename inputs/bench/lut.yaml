# Lookups under random indices, each case with 512 MiB or 1 GiB of them.
workload: lut
measure: {budget: 0.3, min_samples: 5}

cases:
  - name: 256 bytes
    table: {generate: random, dtype: uint8, shape: [256]}
    indices: {generate: random, dtype: uint8, shape: [2^30]}
    placement: [global, scratch, scratch_replicated, shuffle]

  - name: 256 floats
    table: {generate: random, dtype: float32, shape: [256]}
    indices: {generate: random, dtype: uint8, shape: [2^29]}
    placement: [global, scratch, scratch_replicated, shuffle]

  - name: eight words per item
    table: {generate: random, dtype: uint32, shape: [2^20, 8]}
    indices: {generate: random, dtype: uint32, shape: [256, 2^20]}
    placement: [global, scratch, private, registers]

  - name: 256 words, 16 rounds
    table: {generate: random, dtype: uint32, shape: [256]}
    indices: {generate: random, dtype: uint16, shape: [2^29]}
    rounds: 16
    placement: [global, scratch, scratch_replicated, shuffle]

  - name: 65536 words
    table: {generate: random, dtype: uint32, shape: [65536]}
    indices: {generate: random, dtype: uint16, shape: [2^29]}
    placement: [global, random_access, texture]
