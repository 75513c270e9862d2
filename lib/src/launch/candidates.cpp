#include <map>

#include <perch/core/error.hpp>
#include <perch/launch/candidate.hpp>

namespace perch::detail {
namespace {

std::string reason_of(const Obstacle& obstacle) {
  if (!obstacle) return "the kernel is not compiled for it: its `placements` list leaves it out";
  if (obstacle.text != nullptr) return obstacle.text;
  return "table \"" + *obstacle.table + "\" needs " + std::to_string(obstacle.demand.amount) + " " +
         obstacle.demand.unit + "; the limit is " + std::to_string(obstacle.demand.limit);
}

}  // namespace

void refuse(const std::string& label, std::string_view placement, const Obstacle& obstacle) {
  throw UnsupportedLaunch("\"" + label + "\" cannot use placement " + std::string(placement) + ": " +
                          reason_of(obstacle));
}

Support support_from(const PlacementFacts& facts, const Obstacle& obstacle) {
  if (obstacle || !facts.compiled) return {Support::Status::skipped, {}, reason_of(obstacle)};
  if (facts.first_equal == facts.name) return {};
  return {Support::Status::same_as, facts.first_equal, "it is " + std::string(facts.first_equal) + " here"};
}

std::vector<Candidate> candidates_from(const std::vector<PlacementFacts>& placements, int largest_team,
                                       const std::function<Obstacle(int, const TeamShape&)>& check) {
  std::vector<Candidate> candidates;
  std::map<std::string_view, std::string_view> runs_as;  // By first_equal, which may itself not be compiled.
  for (int position = 0; position < static_cast<int>(placements.size()); ++position) {
    const PlacementFacts& facts = placements[position];
    Support support = support_from(facts, check(position, {}));
    if (support) support.same_as = runs_as.emplace(facts.first_equal, facts.name).first->second;
    if (support.same_as == facts.name) support = {};
    candidates.push_back({position, facts.name, {}, support, facts.replayable});
    if (!facts.has_shape || support.status != Support::Status::ok) continue;
    for (const TeamShape& shape : other_team_shapes) {
      if (shape.team_size <= largest_team && !check(position, shape))
        candidates.push_back({position, facts.name, shape, {}, facts.replayable});
    }
  }
  return candidates;
}

}  // namespace perch::detail
