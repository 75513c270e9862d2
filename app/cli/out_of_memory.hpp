#pragma once

#include <exception>
#include <optional>
#include <string>

namespace perch::app {

/// Perch's message for an allocation that failed, in Kokkos or in `new`. None for any other error.
std::optional<std::string> out_of_memory_message(const std::exception& error);

}  // namespace perch::app
