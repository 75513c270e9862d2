# What does the contraction do in earnest? The potential and the forces of 100,000 charges, by the fast multipole method.
#
# For your own, give `positions`, `charges` and `output` in place of `count`, `precision` and the sweep.
# A simulation may add `box`, `softening` and `dipoles`.
workload: potential
count: 100_000
precision: double
gradient: true
measure: {budget: 1, min_samples: 2}
sweep:
  distribution: [cube, plummer]
  tolerance: [1e-3, 1e-6]
