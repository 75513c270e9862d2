#pragma once

// The forms of a kernel that reads its tables as Perch's tabulated functions.

#include <perch/interpolant.hpp>

#include "members.hpp"

namespace bench {

template <class T>
KOKKOS_INLINE_FUNCTION T clamp(T x, T low, T high) {
  return x < low ? low : high < x ? high : x;
}

template <class T>
Kokkos::View<T*> to_device(const std::string& label, const std::vector<T>& values) {
  Kokkos::View<T*> view(label, values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// Turns a kernel whose member function `run` takes a model of the physics into one that holds the model.
template <class Kernel, class Model>
struct WithModel {
  Kernel kernel;
  Model model;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i) const { kernel.run(i, model); }
};

template <class Kernel, class Model>
Form in_kokkos(const char* author, const char* placement, const Kernel& kernel, const Model& model) {
  return {author, placement, "Kokkos", [both = WithModel<Kernel, Model>{kernel, model}, author] {
            Kokkos::parallel_for(author, both.kernel.work(), both);
          }};
}

/// Adds Kokkos's own launch, in which the rule's layouts apply, and then every candidate and a settled tuner.
template <class Kernel, class Model>
std::vector<Form> with_functions(const std::string& name, std::vector<Form> forms, const Kernel& kernel,
                                 const Model& model) {
  const WithModel<Kernel, Model> both{kernel, model};
  const std::string label = name + " as functions";
  const auto launch = [=](auto&& where) { perch::parallel_for(label, both.kernel.work(), where, both); };
  forms.push_back(in_kokkos("function", "global", kernel, model));
  perch::DryRun dry;
  launch(dry);
  for (const perch::CheckedCandidate& candidate : dry.candidates()) {
    if (candidate.support.status == perch::Support::Status::ok)
      forms.push_back({"candidate", to_string(candidate), "", [=] { launch(perch::Choice(candidate)); }});
  }
  const perch::Tuner& tuner = perch::default_tuner();
  while (!tuner.settled(label)) launch(tuner);
  const perch::TunedChoice choice = tuner.chosen(label).value_or(perch::TunedChoice{});
  std::string text = choice.placement;
  if (choice.layout != perch::ValueLayout::automatic) text.append("/").append(to_string(choice.layout));
  if (choice.search != perch::KnotSearch::guide) text.append("/").append(to_string(choice.search));
  forms.push_back({"tuned_function", text, to_string(choice.shape), [=] { launch(tuner); }});
  return forms;
}

}  // namespace bench
