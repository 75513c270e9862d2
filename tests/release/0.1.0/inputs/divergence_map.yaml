# The best placement by the table's size and by how many different entries the 32 threads of a warp read at once.
# Find your own kernel on the map: perch run inputs/divergence_map.yaml --html map.html
name: map
workload: lut
table: {generate: random, dtype: uint32}
indices: {generate: distinct, dtype: uint32, shape: [2^22]}  # on a GPU, try --set indices.shape=2^26
width: 4  # one index a thread, so that 32 neighbouring indices are one warp's
rounds: 8  # with a single lookup an element, a GPU is bound by memory all over the map
placement: all
measure: {budget: 0.5}
sweep:
  table.shape: [8, 32, 256, 1024, 8192, 65536, 262144]  # words: 32 bytes to 1 MiB
  indices.distinct: [1, 2, 8, 32]
