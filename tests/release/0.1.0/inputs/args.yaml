# A short kernel is launched 65,536 times with a handful of small constant arrays. How should they be passed?
# Each launch does x = x*c0[0] + c1[1]/c0[2] + (the sum of c2, c3, ..), `steps` times.
workload: args
input: {generate: random, dtype: float32, shape: [4096]}
constants:
  - [0.99999, 0.5, 3]
  - [0.25, 2]
  - [1, 2, 3]
  - [0.125, -0.5]
  - [-4, 0.75, 1]
  - [2, -2]
launches: 65536
measure: {budget: 3, min_samples: 3}

cases:
  - name: passing
    placement: [by_value, global, constant]
    passing: all
    unroll: runtime
    launch: stream

  # With the passing settled: does a compile-time loop count help, and does a graph?
  - name: launching
    placement: by_value
    passing: struct
    steps: 4
    unroll: all
    launch: all
