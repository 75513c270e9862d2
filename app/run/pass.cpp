#include "run/pass.hpp"

namespace perch::app {

Pass::Pass(const PlannedCase& planned, LoadedChunk& chunk, int launch_halvings, int unit_halvings)
    : planned_(&planned),
      chunk_(&chunk),
      units_{chunk.host().units.first, halved(chunk.host().units.count, unit_halvings)} {
  if (launch_halvings == 0) return;
  fewer_launches_ = planned.problem.with_launches(halved(planned.problem.layout().launches, launch_halvings));
  its_adapter_ = fewer_launches_->adapter();
}

Launch Pass::bind(const Candidate& variant, Purpose purpose) const {
  Adapter& adapter = its_adapter_ ? *its_adapter_ : *planned_->adapter;
  return adapter.bind(variant, purpose, chunk_->queue(), part_of(problem(), chunk_->device(), units_));
}

}  // namespace perch::app
