#pragma once

// The FMM's internals build on the library's.

namespace perch::detail {}

namespace perch::fmm::detail {

using namespace perch::detail;

}  // namespace perch::fmm::detail
