#pragma once

#include <memory>

#include "run/chunk.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// `count` halved so many times, rounding up.
inline std::int64_t halved(std::int64_t count, int times) { return count == 0 ? 0 : ((count - 1) >> times) + 1; }

/// What a variant runs for its check and for each sample: the case's work on a chunk, or the first part of it.
class Pass {
 public:
  /// Halves the launches and the units the given number of times. `planned` and `chunk` must outlive the Pass.
  Pass(const PlannedCase& planned, LoadedChunk& chunk, int launch_halvings = 0, int unit_halvings = 0)
      : planned_(&planned),
        chunk_(&chunk),
        units_{chunk.host().units.first, halved(chunk.host().units.count, unit_halvings)} {
    if (launch_halvings == 0) return;
    fewer_launches_ = planned.problem.with_launches(halved(planned.problem.layout().launches, launch_halvings));
    its_adapter_ = fewer_launches_->adapter();
  }

  const Problem& problem() const { return fewer_launches_ ? *fewer_launches_ : planned_->problem; }
  Span units() const { return units_; }

  /// The Pass must outlive the result.
  Launch bind(const Candidate& variant, Purpose purpose) const {
    Adapter& adapter = its_adapter_ ? *its_adapter_ : *planned_->adapter;
    return adapter.bind(variant, purpose, chunk_->queue(), part_of(problem(), chunk_->device(), units_));
  }

 private:
  const PlannedCase* planned_;
  LoadedChunk* chunk_;
  Span units_;
  std::unique_ptr<Problem> fewer_launches_;  ///< Null, like `its_adapter_`, if the pass has all the launches.
  std::unique_ptr<Adapter> its_adapter_;
};

}  // namespace perch::app
