#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "arrays/convert.hpp"
#include "model/error.hpp"
#include "support.hpp"

namespace perch::app {

using test::TempDir;
using testing::ElementsAre;
using testing::HasSubstr;

inline std::vector<double> doubles_of(const ArrayPtr& array) {
  return read_all<double>(*convert(array, DType::float64));
}

template <class Action>
std::string refusal_of(const Action& action) {
  return test::message_of<InputError>(action);
}

}  // namespace perch::app
