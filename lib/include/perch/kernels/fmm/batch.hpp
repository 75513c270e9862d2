#pragma once

// An earlier name of this header.
#include <perch/fmm/batch.hpp>
