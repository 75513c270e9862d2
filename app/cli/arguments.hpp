#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perch::app {

struct Invocation;
using Command = void (*)(const Invocation&);

/// The paths given to --json, --csv and --html; empty if the flag is absent.
struct ReportPaths {
  std::string json;
  std::string csv;
  std::string html;
};

struct Arguments {
  Command command = nullptr;  ///< Null for --help and --version, which print `text`.
  std::string text;

  std::string deck = {};
  std::vector<std::string> overrides = {};
  bool once = false;
  bool quiet = false;
  bool sass = false;
  std::int64_t memory_limit = 0;  ///< In bytes; 0 means all free memory.
  ReportPaths reports = {};

  std::string result = {};      ///< What `report` reads, and the newer file of `compare`.
  std::string old_result = {};  ///< The older file of `compare`.
  double threshold = 0;         ///< A fraction: 0.05 is 5%.
};

/// Throws InputError for bad usage.
Arguments parse_arguments(std::vector<std::string> words);

}  // namespace perch::app
