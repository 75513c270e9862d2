# The cost of a launch with 120 bytes and with 3 KiB of arguments by value, plain and from a graph.
name: by value
workload: args
launches: 65536
placement: by_value
passing: struct
launch: [stream, graph]
measure: {budget: 0.5, min_samples: 5}
sweep:
  argument_bytes: [120, 3072]
