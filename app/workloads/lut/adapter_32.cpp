#include "workloads/lut/adapter_kernels.hpp"

template std::unique_ptr<perch::app::Adapter> perch::app::typed_lut_adapter<std::uint32_t>(const LutConfig&);
