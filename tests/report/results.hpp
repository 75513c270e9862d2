#pragma once

#include <gmock/gmock.h>

#include <string>

#include <perch/core/error.hpp>
#include <perch/engine/result.hpp>

namespace perch::test {

inline engine::VariantResult timed_variant(const std::string& name, double median, double spread = 0.004) {
  engine::VariantResult variant;
  variant.name = name;
  variant.options = {{"placement", name}, {"width", "16"}};
  variant.bytes = 2'000'000'000;
  variant.copy_fraction = 2 / median / 3000;
  variant.seconds = {median, median * (1 - spread), median * (1 + spread), 30};
  variant.stopped = engine::Stop::precision;
  return variant;
}

inline engine::VariantResult unmeasured_variant(const std::string& name, engine::Status status,
                                                const std::string& reason) {
  engine::VariantResult variant;
  variant.name = name;
  variant.status = status;
  variant.reason = reason;
  if (status == engine::Status::same_as) variant.same_as = "global";
  return variant;
}

/// Made-up results with one case that has every kind of variant. tests/samples/results-v1.json holds the same.
inline engine::Results example_results() {
  engine::CaseResult result;
  result.name = "gamma entries=256";
  result.group = "gamma";
  result.workload = "lut";
  result.parameters = {{"type", "uint8"}, {"exponent", 1.5}, {"entries", std::int64_t{256}}};
  result.swept = {"entries"};
  result.items = 1'000'000'000;
  result.item_name = "lookup";
  result.best = "random_access";
  result.ties = {"scratch"};
  result.bottleneck = engine::Bottleneck::memory;
  result.verdict = "The table is not the bottleneck. Use random_access.";
  result.cache = engine::CacheState::streaming;
  result.twin_seconds = {0.0007, 0.00069, 0.00071, 12};
  result.output = "out.npy";
  result.variants = {timed_variant("global", 0.001),
                     timed_variant("random_access", 0.000712),
                     timed_variant("scratch", 0.00071),
                     timed_variant("constant", 0.008),
                     unmeasured_variant("texture", engine::Status::same_as, "no texture unit"),
                     unmeasured_variant("registers", engine::Status::skipped, "256 entries; the limit is 16"),
                     unmeasured_variant("shuffle", engine::Status::skipped, "256 entries; the limit is 16"),
                     unmeasured_variant("private", engine::Status::failed, "element 7 is 3, not 4")};
  result.variants[3].stopped = engine::Stop::dropped;
  result.variants[7].error = 1;
  return {{"Cuda", "Example GPU", 0, "4.6.1", "0.1.0", "nvcc, sm_90", 1, 50 << 20, 3000, 64000, 32000, 4e-6}, {result}};
}

/// The example swept over `entries` and `distinct`. `constant` wins where distinct is 1, and `scratch` elsewhere.
inline engine::Results example_sweep() {
  engine::Results results = example_results();
  const engine::CaseResult pattern = results.cases[0];
  results.cases.clear();
  for (const std::int64_t entries : {8, 256, 4096, 65536}) {
    for (const std::int64_t distinct : {1, 4, 32}) {
      engine::CaseResult& result = results.cases.emplace_back(pattern);
      result.name = "gamma entries=" + std::to_string(entries) + " distinct=" + std::to_string(distinct);
      result.parameters = {{"entries", entries}, {"distinct", distinct}};
      result.swept = {"entries", "distinct"};
      result.best = distinct == 1 ? "constant" : "scratch";
      result.ties.clear();
      result.variants = {timed_variant("global", 0.001 + 1e-8 * static_cast<double>(entries)),
                         timed_variant("scratch", 0.0008),
                         timed_variant("constant", 0.0007 * static_cast<double>(distinct))};
    }
  }
  return results;
}

/// Puts `text` in every field that a user or a file can set.
inline engine::Results with_text_everywhere(engine::Results results, const std::string& text) {
  engine::Machine& machine = results.machine;
  machine.backend = machine.device = machine.kokkos = machine.perch = machine.build = text;
  for (auto& result : results.cases) {
    result.group = result.workload = result.item_name = text;
    result.verdict = result.output = text;
    result.name.insert(0, text);
    result.best.insert(0, text);
    for (auto& key : result.swept) key.insert(0, text);
    for (auto& parameter : result.parameters) parameter.first.insert(0, text);
    result.parameters.emplace_back(text, text);
    result.swept.push_back(text);
    result.notes = {text};
    result.access = {{text}};
    for (auto& variant : result.variants) {
      variant.name.insert(0, text);
      variant.reason = variant.same_as = text;
      variant.options = {{text, text}};
    }
  }
  return results;
}

inline int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace perch::test
