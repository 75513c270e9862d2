#include "workloads/interpolate/adapter_grid.hpp"

template std::unique_ptr<perch::app::Adapter> perch::app::grid_adapter<float>(const GridInputs&);
