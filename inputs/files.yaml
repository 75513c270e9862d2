# Your own data. Paths are relative to the deck; .npy files, images and raw binaries work in the same places.
# Add `output: result.npy` to a case to keep its result.
measure: {budget: 0.2}

cases:
  - name: grey levels
    workload: lut
    table: data/gamma.csv
    indices: [[0, 3, 7], [15, 12, 40]]
    bounds: clip  # 40 is past the end, and becomes 15
    placement: auto

  - name: GC content
    workload: byte_stream
    input: {file: data/sequence.fa, format: fasta}  # the bases alone, without titles and line ends
    count: GCgc
    fragment: 60
    placement: auto

  - name: two shifts
    workload: contraction
    operator: m2l
    order: 6
    shifts: [[0.002, 0, 0.001], [-0.003, 0.002, 0]]  # in metres,
    length_unit: 0.001  # between boxes of a millimetre
    placement: auto
