# A cooling rate, tabulated over temperature and metallicity, at four million points. Perch checks and times each way to
# store and search the table. To use your own arrays, name .npy or text files in place of the lists, and add an `output`.
name: cooling
workload: interpolate
grid:
  - [1e4, 1.5e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7, 1e8]  # uneven knots: the temperature
  - {first: 0, last: 2}  # even knots, as many as `values` has: the metallicity
values:  # a row for each temperature
  - [4.0e-24, 5.0e-24, 6.0e-24]
  - [1.9e-22, 2.0e-22, 2.1e-22]
  - [6.0e-23, 1.3e-22, 2.0e-22]
  - [9.0e-23, 7.0e-22, 1.3e-21]
  - [1.6e-23, 4.5e-22, 8.8e-22]
  - [6.0e-24, 1.6e-22, 3.1e-22]
  - [6.0e-24, 4.5e-23, 8.4e-23]
  - [9.0e-24, 2.7e-23, 4.5e-23]
  - [2.3e-23, 2.7e-23, 3.1e-23]
log_axes: [0]  # between knots, the rate is a power of the temperature
log_values: true
outside: error  # a point beyond the grid stops the run; or clamp, or extrapolate
# Without `points`, Perch draws them at random within the grid.
placement: auto  # also searches the layouts, and guide tables against bisection
