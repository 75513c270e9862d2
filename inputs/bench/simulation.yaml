# The solver's options against open space: forces in float. On a GPU, add --set count=1e6.
# The softening is a tenth of the spacing of that many points.
workload: potential
count: 200_000
precision: float
gradient: true
tolerance: 1e-3
placement: global
measure: {budget: 10, min_samples: 5, max_samples: 9}

cases:
  - {name: open}
  - {name: open and tree, rebuild: true}
  - {name: box, box: 1}
  - {name: box and tree, box: 1, rebuild: true}
  - {name: softened, softening: 0.001}
  - {name: dipoles, dipoles: [0.003, 0.004, 0.005]}
  - {name: open at 1e-5, tolerance: 1e-5}
  - {name: box at 1e-5, box: 1, tolerance: 1e-5}
  - {name: long box, box: [1, 1, 10]}
  - {name: box of masses, box: 1, charges: 1}
