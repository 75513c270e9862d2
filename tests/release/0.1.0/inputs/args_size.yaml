# What does a launch cost as its arguments grow? On CUDA, plain Kokkos moves a functor of 512 bytes or more through
# constant memory, and older toolkits allow a kernel 4 KiB of parameters. The sizes straddle both.
name: launch
workload: args
input: {generate: random, dtype: float32, shape: [1024]}
launches: 4096
placement: [by_value, global, constant]
launch: stream
measure: {budget: 1, min_samples: 3}
sweep:
  argument_bytes: [24, 120, 384, 504, 516, 1020, 3072, 4092, 4104, 8184]  # 12 bytes a list
