#include <perch/fmm/instances.hpp>

PERCH_FMM_DIRECT(template);
