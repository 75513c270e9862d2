#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/convert.hpp"
#include "arrays/shape.hpp"
#include "workloads/accumulate/adapter.hpp"
#include "workloads/accumulate/reference.hpp"
#include "workloads/operand.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t default_sums = 1 << 24;
constexpr std::int64_t cheap_sums = 16'000'000;

/// The default array has rows of four, unless the deck's addend needs another shape.
Shape default_array_shape(const Case& deck_case) {
  const auto* addend = deck_case.find<ArrayPtr>("addend");
  if (addend != nullptr && (*addend)->shape().size() > 1) return (*addend)->shape();
  const std::int64_t columns = addend != nullptr ? (*addend)->size() : 4;
  return {std::max<std::int64_t>(1, default_sums / std::max<std::int64_t>(1, columns)), columns};
}

Operand accumulate_array(const Case& deck_case) {
  Operand array = given_or_random(deck_case, "array", DType::float32, default_array_shape(deck_case), {"addend"});
  // A list or a text file of whole numbers arrives as int64.
  if (array.dtype() == DType::int64) return array.as(DType::float64, Integers::exact);
  if (array.dtype() != DType::float32 && array.dtype() != DType::float64) {
    throw array.error(array.description() + ", but must be float32 or float64");
  }
  return array;
}

Operand accumulate_addend(const Case& deck_case, const Operand& array) {
  const Shape row = array.shape().empty() ? Shape{} : Shape{array.shape().back()};
  const Operand addend = given_or_random(deck_case, "addend", array.dtype(), row, {"array"});
  const bool scalar = addend.shape().empty() || addend.shape() == Shape{1};
  if (!scalar && addend.shape() != row && addend.shape() != array.shape()) {
    throw addend.error(fmt::format("{}, but must be a number, a row {} or of the array's shape {}",
                                   addend.description(), shape_text(row), shape_text(array.shape())));
  }
  return addend.as(array.dtype(), Integers::exact);
}

class AccumulateProblem : public Problem {
 public:
  explicit AccumulateProblem(const Case& deck_case) {
    const Operand array = accumulate_array(deck_case);
    const Operand addend = accumulate_addend(deck_case, array);
    config_.in_double = array.dtype() == DType::float64;
    layout_.inputs = {array.array()};
    if (addend.shape() == array.shape()) {
      layout_.inputs.push_back(addend.array());
    } else {
      config_.row_addend = reshape(addend.array(), {addend.size()});
      row_ = read_all<std::byte>(*config_.row_addend);
      per_unit_ = std::max<std::int64_t>(1, addend.size());
      layout_.table_bytes = config_.row_addend->bytes();
    }
    layout_.units = array.size() / per_unit_;
    layout_.output_dtype = array.dtype();
    layout_.output_shape = array.shape();
    layout_.in_place = true;
    layout_.items = array.size();
    layout_.item_name = "element";
    layout_.reference_units = std::max<std::int64_t>(1, cheap_sums / per_unit_);
  }

  const WorkLayout& layout() const override { return layout_; }

  Parameters parameters() const override {
    return {{"precision", std::string(config_.in_double ? "double" : "float")},
            {"count", layout_.items},
            {"addend", config_.row_addend ? shape_text(config_.row_addend->shape()) : "full"}};
  }

  Slice slice(Span units) const override {
    return {std::vector<Span>(layout_.inputs.size(), elements(units)), elements(units)};
  }

  Mismatch verify(const Chunk& host, Span sample) const override {
    const bool full = config_.row_addend == nullptr;
    return compare_sums({layout_.output_dtype, layout_.output_shape, elements(host.units).first, host.inputs[0],
                         full ? host.inputs[1] : row_.data(), full ? host.units.count : per_unit_, host.output},
                        elements(sample));
  }

  Arithmetic arithmetic(const Candidate& /*variant*/) const override {
    return {static_cast<double>(layout_.items), config_.in_double};
  }

  std::unique_ptr<Adapter> adapter() const override { return accumulate_adapter(config_); }

 private:
  Span elements(Span units) const { return {units.first * per_unit_, units.count * per_unit_}; }

  AccumulateConfig config_;
  std::vector<std::byte> row_;
  std::int64_t per_unit_ = 1;
  WorkLayout layout_;
};

class AccumulateWorkload : public Workload {
 public:
  std::string name() const override { return "accumulate"; }
  std::string summary() const override { return "Adds a row or a second array to a large array, in place"; }

  std::vector<Key> keys() const override {
    return {{"array", KeyKind::array, "[.., C], float32 or float64 (default: 2^22 rows of 4 random floats)"},
            {"addend", KeyKind::array, "A number, a row [C], or an array of the same shape (default: a random row)"}};
  }

  std::vector<VariantAxis> axes() const override { return accumulate_axes(); }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    return std::make_unique<AccumulateProblem>(deck_case);
  }
};

}  // namespace

const Workload& accumulate_workload() {
  static const AccumulateWorkload workload;
  return workload;
}

}  // namespace perch::app
