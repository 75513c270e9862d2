#include "workloads/workloads.hpp"

#include "workloads/accumulate/workload.hpp"
#include "workloads/args/workload.hpp"
#include "workloads/byte_stream/workload.hpp"
#include "workloads/contraction/workload.hpp"
#include "workloads/lut/workload.hpp"
#include "workloads/potential/workload.hpp"

namespace perch::app {

const Workloads& all_workloads() {
  static const Workloads workloads{&contraction_workload(), &lut_workload(),         &args_workload(),
                                   &accumulate_workload(),  &byte_stream_workload(), &potential_workload()};
  return workloads;
}

}  // namespace perch::app
