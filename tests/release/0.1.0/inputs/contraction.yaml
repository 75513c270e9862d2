# A loop over j <= P, k = -j..j, n <= j, m = -n..n reads a table A of O(P^2) entries about P^4 times, and every thread
# reads the same entry. Where should A live?
#
# `direct` is that loop. `factored` gets the same result in O(P^3), to show what the best placement leaves on the table.
name: m2m
workload: contraction
operator: m2m
size: 4MiB  # of coefficients at every order; on a GPU, try --set size=256MiB
placement: all
algorithm: [direct, factored]
measure: {budget: 2, min_samples: 3}
sweep:
  order: [5, 10, 20]
  precision: [float, double]
