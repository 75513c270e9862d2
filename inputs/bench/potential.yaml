# The solver: one evaluation of charges of both signs. On a GPU, add --set count=1e6.
workload: potential
count: 200_000
placement: global
measure: {budget: 10, min_samples: 5, max_samples: 9}
sweep:
  distribution: [cube, sphere, plummer]

cases:
  - {name: float forces, precision: float, tolerance: 1e-3, gradient: true}
  - {name: float forces and tree, precision: float, tolerance: 1e-3, gradient: true, rebuild: true}
  - {name: float, precision: float, tolerance: 5e-4}
  - {name: double 5e-6, tolerance: 5e-6}
  - {name: double 5e-9, tolerance: 5e-9}
