#include <perch/core/candidate.hpp>

#include <algorithm>

namespace perch {

const ParameterValue& Candidate::operator[](std::string_view parameter) const {
  static const ParameterValue none;
  for (const auto& [name, value] : parameters) {
    if (name == parameter) return value;
  }
  return none;
}

Candidate Candidate::with(const std::string& parameter, const ParameterValue& value) const {
  Candidate changed = *this;
  std::vector<Parameter>& list = changed.parameters;
  auto entry = std::find_if(list.begin(), list.end(), [&](const Parameter& each) { return each.first == parameter; });
  if (entry == list.end()) entry = list.insert(entry, {parameter, {}});
  entry->second = value;
  if (value.empty()) list.erase(entry);
  return changed;
}

PlacementInfo Candidate::placement() const {
  const ParameterValue& value = (*this)["placement"];
  return value.holds<PlacementInfo>() ? value.as<PlacementInfo>() : PlacementInfo{value.name()};
}

TeamShape Candidate::shape() const {
  const ParameterValue& value = (*this)["team"];
  return value.holds<TeamShape>() ? value.as<TeamShape>() : TeamShape();
}

int Candidate::scratch_tables() const {
  const ParameterValue& value = (*this)["tables"];
  return value.holds<int>() ? value.as<int>() : 0;
}

ValueLayout Candidate::layout() const {
  const ParameterValue& value = (*this)["layout"];
  return value.holds<int>() ? value.as<ValueLayout>() : ValueLayout::automatic;
}

KnotSearch Candidate::search() const {
  const ParameterValue& value = (*this)["search"];
  return value.holds<int>() ? value.as<KnotSearch>() : KnotSearch::guide;
}

std::string to_string(const Candidate& candidate) {
  std::string text = candidate["placement"].name();
  for (const auto& [name, value] : candidate.parameters) {
    if (value.holds<TeamShape>()) {
      text += " team_size=" + std::to_string(value.as<TeamShape>().team_size) +
              " items_per_thread=" + std::to_string(value.as<TeamShape>().items_per_thread);
    } else if (name != "placement") {
      text += " " + name + "=" + value.name();
    }
  }
  return text;
}

}  // namespace perch
