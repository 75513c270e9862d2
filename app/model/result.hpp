#pragma once

// The application measures with the library's engine, and shares its words.

#include <perch/study/experiment.hpp>

namespace perch::app {

using detail::Arithmetic;
using detail::CaseResult;
using detail::Launch;
using detail::Machine;
using detail::Mismatch;
using detail::option;
using detail::Options;
using detail::Parameters;
using detail::Queue;
using detail::Results;
using detail::Scalar;
using detail::Status;
using detail::Timing;
using detail::VariantResult;
using detail::with_option;

}  // namespace perch::app
