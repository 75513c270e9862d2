#pragma once

// The application measures with the library's engine, and shares its words.

#include <perch/engine/experiment.hpp>

namespace perch::app {

using engine::Arithmetic;
using engine::CaseResult;
using engine::Launch;
using engine::Machine;
using engine::Mismatch;
using engine::Parameters;
using engine::Queue;
using engine::Results;
using engine::Scalar;
using engine::Status;
using engine::Timing;
using engine::VariantResult;

}  // namespace perch::app
