#pragma once

// An earlier name of this header.
#include <perch/launch/dispatch.hpp>
