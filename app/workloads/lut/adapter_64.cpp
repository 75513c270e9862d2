#include "workloads/lut/adapter_kernels.hpp"

template std::unique_ptr<perch::app::Kernels> perch::app::typed_lut_kernels<std::uint64_t>(const LutConfig&);
