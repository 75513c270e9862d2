#include "cli/destinations.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <map>

#include <perch/core/error.hpp>
#include <perch/engine/atomic_file.hpp>
#include <perch/engine/report/files.hpp>

#include "arrays/content.hpp"
#include "arrays/output.hpp"
#include "deck/paths.hpp"

namespace perch::app {
namespace {

struct Report {
  std::string flag;
  std::string path;
  std::string (*render)(const Results&);
};

std::vector<Report> requested_reports(const ReportPaths& paths) {
  std::vector<Report> reports;
  if (!paths.json.empty()) reports.push_back({"--json", paths.json, engine::results_json});
  if (!paths.csv.empty()) reports.push_back({"--csv", paths.csv, engine::results_csv});
  if (!paths.html.empty()) reports.push_back({"--html", paths.html, engine::results_html});
  return reports;
}

/// The files that a command uses, each with a description of its role for error messages.
class FileRoles {
 public:
  void protect(const std::filesystem::path& path, const std::string& role) {
    roles_.emplace(resolved_path(path), role);
  }

  /// Throws InputError, prefixed by `place`, if the file already has a role or cannot be written.
  void claim(const std::filesystem::path& path, const std::string& role, const std::string& place) {
    const auto [taken, is_new] = roles_.emplace(resolved_path(path), role);
    if (!is_new) throw InputError(place + ": " + path.string() + " is also " + taken->second);
    try {
      engine::check_writable(path);
    } catch (const Error& error) {
      throw InputError(place + ": " + error.what());
    }
  }

  void claim(const ReportPaths& reports) {
    for (const Report& report : requested_reports(reports))
      claim(report.path, "the file of " + report.flag, report.flag);
  }

 private:
  std::map<std::filesystem::path, std::string> roles_;
};

bool is_standard_output(const std::filesystem::path& path) {
  struct stat file {};
  struct stat out {};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &out) == 0 && file.st_dev == out.st_dev &&
         file.st_ino == out.st_ino;
}

/// An output without a file extension is written as .npy, so it may only replace an empty or .npy file.
void check_replaceable(const std::filesystem::path& output) {
  std::error_code unknown;
  if (output_format(output) != OutputFormat::npy || output.has_extension() ||
      !std::filesystem::is_regular_file(output, unknown) || is_standard_output(output))
    return;
  const InputFile file(output);
  if (file.size() == 0 || content_of(file).kind == Content::Kind::npy) return;
  throw InputError(file.name() +
                   ": has no ending, so NumPy's format would replace what it holds; remove it, or name a .npy file");
}

}  // namespace

bool writes_files(const std::vector<Case>& cases, const ReportPaths& reports) {
  return std::any_of(cases.begin(), cases.end(), [](const Case& each) { return !each.output.empty(); }) ||
         !requested_reports(reports).empty();
}

bool takes_standard_output(const std::vector<Case>& cases, const ReportPaths& reports) {
  return std::any_of(cases.begin(), cases.end(), [](const Case& each) { return is_standard_output(each.output); }) ||
         is_standard_output(reports.json) || is_standard_output(reports.csv) || is_standard_output(reports.html);
}

void check_destinations(const std::string& deck, const std::vector<Case>& cases, const ReportPaths& reports) {
  FileRoles roles;
  roles.protect(deck, "the deck");
  for (const Case& deck_case : cases) {
    if (deck_case.output.empty()) continue;
    const std::string place = to_string(deck_case.output_where) + ": output";
    roles.claim(deck_case.output, "the output of \"" + deck_case.name + '"', place);
    try {
      check_replaceable(deck_case.output);
    } catch (const InputError& error) {
      throw InputError(place + ": " + error.what());
    }
  }
  for (const Case& deck_case : cases) {
    for (const auto& [key, setting] : deck_case.settings) {
      const auto* array = std::get_if<ArrayPtr>(&setting.value);
      if (array == nullptr || (*array)->is_generated()) continue;
      roles.protect((*array)->origin(), "the " + key + " of \"" + deck_case.name + '"');
    }
  }
  roles.claim(reports);
}

void check_destinations(const std::string& result_file, const ReportPaths& reports) {
  FileRoles roles;
  roles.protect(result_file, "the result file");
  roles.claim(reports);
}

void write_reports(const Results& results, const ReportPaths& reports) {
  std::exception_ptr first_failure;
  for (const Report& report : requested_reports(reports)) {
    try {
      engine::write_file_atomically(report.path, report.render(results));
    } catch (const std::runtime_error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace perch::app
