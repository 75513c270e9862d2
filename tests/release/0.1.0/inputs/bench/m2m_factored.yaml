# M2M in O(P^3) at every order, a different shift for each expansion. 1 GiB in and as much out.
name: m2m factored
workload: contraction
size: 1GiB
algorithm: factored
placement: global
measure: {budget: 0.1, min_samples: 5}
sweep:
  precision: [float, double]
  order: [5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]
