# Eight rounds of random 16-bit indices, in tables past the 48 KiB of scratch that a GPU gives unasked.
workload: lut
indices: {generate: random, dtype: uint16, shape: [2^29]}
rounds: 8
placement: [global, scratch, scratch_replicated]
measure: {budget: 0.1, min_samples: 5}

cases:
  - name: 65536 halves
    table: {generate: random, dtype: uint16, shape: [65536]}

  - name: words
    table: {generate: random, dtype: uint32, shape: [32768]}
    sweep:
      table.shape: [1024, 13000, 20000, 32768]
