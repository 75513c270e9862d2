# A first run: two kernels, each with its table in every placement. Every variant is checked against a reference,
# timed and ranked. The data is generated; inputs/files.yaml shows how to use your own.
measure: {budget: 1}  # seconds of timing for each case

cases:
  # Translates multipole expansions. The quad loop (`direct`) reads one small table over and over.
  - name: multipoles
    workload: contraction
    order: 8
    count: 4000
    algorithm: [direct, factored]

  # Sends 16 million bytes through a 256-byte table, as a gamma curve does to an image.
  - name: gamma
    workload: lut
    table: {generate: random, dtype: uint8, shape: [256]}
    indices: {generate: random, dtype: uint8, shape: [4096, 4096]}
