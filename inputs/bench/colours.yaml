# 8-bit RGB through 256 colours, with 768 MiB of output.
workload: lut
table: {generate: random, dtype: uint8, shape: [256, 3]}
placement: [global, scratch, scratch_replicated, shuffle]
measure: {budget: 0.2, min_samples: 5}

cases:
  - name: palette
    layout: palette
    indices: {generate: random, dtype: uint8, shape: [2^14, 2^14]}

  - name: channels
    layout: channels
    indices: {generate: random, dtype: uint8, shape: [2^14, 2^14, 3]}
