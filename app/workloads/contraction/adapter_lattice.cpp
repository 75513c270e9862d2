#include <perch/fmm/instances.hpp>

PERCH_FMM_TRANSLATE(template);
