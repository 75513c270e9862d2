#pragma once

#include "run/fakes.hpp"

namespace perch::test {

inline Toy<std::int32_t> toy_of(std::int64_t units) {
  Toy<std::int32_t> toy;
  toy.units = units;
  return toy;
}

/// Sums the toy input in fragments, which any span of units may cut.
struct SumProblem : ToyProblem<std::int32_t> {
  std::int64_t fragment;

  SumProblem(std::int64_t units, std::int64_t fragment_units) : ToyProblem(toy_of(units)), fragment(fragment_units) {
    shape.output_dtype = app::DType::int64;
    shape.output_shape = {(units + fragment - 1) / fragment};
    shape.sums_overlap = true;
  }

  app::Slice slice(app::Span units) const override {
    const std::int64_t first = units.first / fragment;
    return {{units}, {first, (units.end() + fragment - 1) / fragment - first}};
  }

  /// The tests compare the whole file instead.
  app::Mismatch verify(const app::Chunk&, app::Span) const override { return {}; }

  struct Summing : ToyAdapter<std::int32_t> {
    const SumProblem& problem;
    explicit Summing(const SumProblem& owner) : ToyAdapter(owner.toy), problem(owner) {}

    app::Launch bind(const Candidate&, app::Purpose, app::Queue&, const app::Chunk& device) override {
      return [this, device] {
        const app::Span touched = problem.slice(device.units).output;
        auto* sums = static_cast<std::int64_t*>(device.output);
        std::fill_n(sums, touched.count, 0);
        for (std::int64_t i = 0; i < device.units.count; ++i) {
          sums[(device.units.first + i) / problem.fragment - touched.first] +=
              static_cast<const std::int32_t*>(device.inputs[0])[i];
        }
      };
    }
  };
  std::unique_ptr<app::Adapter> adapter() const override { return std::make_unique<Summing>(*this); }
};

/// Refuses the input of one unit.
struct PickyProblem : ToyProblem<std::int32_t> {
  std::int64_t bad;
  explicit PickyProblem(std::int64_t bad_unit) : bad(bad_unit) {}

  void check_inputs(const app::Chunk& host) const override {
    if (bad >= host.units.first && bad < host.units.end()) {
      throw app::InputError("unit " + std::to_string(bad) + " is bad");
    }
  }
};

}  // namespace perch::test
