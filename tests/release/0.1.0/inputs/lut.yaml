# Each work item makes many random reads of its own table of eight 32-bit words. Is there a better place for them than
# a private array? The verdict compares the winner with its twin, which does arithmetic instead of lookups.
name: eight words per item
workload: lut
table: {generate: random, dtype: uint32, shape: [2^16, 8]}  # a row for each item
indices: {generate: random, dtype: uint32, shape: [256, 2^16]}  # 256 reads for each item
placement: all
measure: {budget: 4}
