#pragma once

// Tabulated functions, and the launches that choose how they are stored.

#include <perch/function/cubic_family.hpp>
#include <perch/function/curve_family.hpp>
#include <perch/function/interpolant.hpp>
#include <perch/members.hpp>
