// Compiles the solver's kernels once, for both simulations.

#include <perch/fmm/instances.hpp>

PERCH_FMM_LISTS(template);
PERCH_FMM_SOLVER(template);
