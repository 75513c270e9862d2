#pragma once

// The types of the library's measuring engine that the application uses throughout.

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
