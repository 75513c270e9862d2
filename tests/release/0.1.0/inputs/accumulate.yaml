# Every float4 of a large array is added to once. Does it matter whether the sum goes through a temporary?
# On a GPU, `perch inspect inputs/accumulate.yaml` tells whether the two styles are the same machine code.
workload: accumulate
array: {generate: random, dtype: float32, shape: [2^23, 4]}
width: all

cases:
  - name: add a float4
    addend: [1, 2, 3, 4]
    placement: [global, by_value]
    style: [temporary, in_place]

  # An addend as large as the array is what KokkosBlas::axpy takes.
  - name: add an array
    addend: {generate: random, dtype: float32, shape: [2^23, 4]}
    placement: global
    style: all
