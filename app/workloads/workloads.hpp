#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& accumulate_workload();
const Workload& args_workload();
const Workload& byte_stream_workload();
const Workload& contraction_workload();
const Workload& interpolate_workload();
const Workload& lut_workload();
const Workload& potential_workload();

/// Every workload. Help, validation and the tests derive from this list.
inline const Workloads& all_workloads() {
  static const Workloads workloads{&contraction_workload(), &lut_workload(),         &args_workload(),
                                   &accumulate_workload(),  &byte_stream_workload(), &potential_workload(),
                                   &interpolate_workload()};
  return workloads;
}

}  // namespace perch::app
