# Threads read a huge byte array, coalesced. Does a texture help? Compare the three read paths with what the bytes per
# thread do, and see how close the best is to the copy ceiling.
# For a genome's bases, add --set 'input={file: genome.fa, format: fasta}'; for any file's bytes, --set input=FILE.
workload: byte_stream
input: {generate: random, dtype: uint8, shape: [128MiB]}
fragment: 64KiB

cases:
  - name: GC content
    count: GCgc
    placement: [scratch_replicated, shuffle]  # the fastest on a GPU and on a CPU, so that the reads set the pace
    read: all
    width: all

  # With arbitrary weights, the 256-entry table is read once for every byte.
  - name: weighted
    weights: {generate: random, dtype: int32, shape: [256], low: -1000, high: 1000}
    placement: all
