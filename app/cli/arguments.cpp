#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>

#include <perch/engine/names.hpp>

#include "cli/commands.hpp"
#include "deck/number.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

constexpr const char* general_notes = R"(Examples:
  perch deck.yaml                 the same as: perch run deck.yaml
  perch run --help                a command's flags and examples
  perch deck.yaml --kokkos-device-id=1

Flags that start with --kokkos- go to Kokkos.
Exit codes: 0 success; 1 a wrong result or a regression; 2 bad usage, deck or data;
3 out of memory, device or I/O failure; 130 interrupted.)";

std::int64_t read_memory_limit(const std::string& text) {
  const auto number = parse_deck_number(text);
  const auto bytes = number ? number->integer() : std::nullopt;
  if (!bytes || *bytes <= 0) {
    throw InputError("--memory-limit: expected a whole number of bytes, such as 512MiB or 2GB, found \"" + text + '"');
  }
  return *bytes;
}

double read_threshold(const std::string& text) {
  const bool has_sign = !text.empty() && text.back() == '%';
  const auto number = parse_deck_number(text.substr(0, text.size() - (has_sign ? 1 : 0)));
  if (!number || !std::isfinite(number->value) || number->value < 0) {
    throw InputError("--threshold: expected a percentage, such as 5 or 2.5, found \"" + text + '"');
  }
  return number->value / 100;
}

/// The commands and their flags.
class Grammar {
 public:
  Grammar() {
    app_.set_version_flag("--version", "perch " PERCH_VERSION, "Print the version and exit");
    app_.footer(general_notes);
    app_.require_subcommand(1);
    add_deck_commands();
    add_result_commands();
    add(list_command, "list", "List the workloads, their keys and the placements", {"list"});
    add(info_command, "info", "Show the version, backend, device, limits and measured ceilings",
        {"info", "info --kokkos-device-id=1"});
    add(schema_command, "schema", "Print the JSON Schema of decks, for editors", {"schema > deck.schema.json"});
  }

  Arguments parse(std::vector<std::string> words) {
    complete_command(words);
    const std::string command = words.front();
    std::reverse(words.begin(), words.end());  // CLI11 consumes the words from the back.
    try {
      app_.parse(words);
    } catch (const CLI::CallForVersion& version) {
      return {nullptr, std::string(version.what()) + '\n'};
    } catch (const CLI::CallForHelp&) {
      return {nullptr, app_.help()};
    } catch (const CLI::ParseError& error) {
      throw InputError(std::string(error.what()) + "; see perch " + command + " --help");
    }

    arguments_.threshold = read_threshold(threshold_);
    return arguments_;
  }

 private:
  /// Turns `DECK` into `run DECK`, and `help COMMAND` into `COMMAND --help`.
  void complete_command(std::vector<std::string>& words) const {
    if (words.empty()) throw InputError("expected a deck or a command; see perch --help");
    if (words.front() == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    const std::string& first = words.front();
    if (first == "--help" || first == "-h" || first == "--version") return;
    if (std::count(commands_.begin(), commands_.end(), first) > 0) return;
    std::error_code unreadable;
    if (first.find_first_of("./") == std::string::npos && first[0] != '-' &&
        !std::filesystem::exists(first, unreadable)) {
      throw InputError(engine::unknown_name("command", first, commands_));
    }
    words.insert(words.begin(), "run");
  }

  CLI::App& add(Command command, const std::string& name, const std::string& help,
                const std::vector<std::string>& examples) {
    std::string footer = "Examples:";
    for (const auto& example : examples) footer += "\n  perch " + example;
    commands_.push_back(name);
    return *app_.add_subcommand(name, help)->footer(footer)->callback([this, command] {
      arguments_.command = command;
    });
  }

  CLI::App& with_deck(CLI::App& command) {
    command.add_option("DECK", arguments_.deck, "A YAML deck")->required()->type_name("");
    command.add_option("--set", arguments_.overrides, "Give a key this YAML value in every case; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    return command;
  }

  static void add_report(CLI::App& command, const std::string& flag, std::string& path, const std::string& help) {
    const auto named = [](const std::string& value) {
      return std::string(value.empty() || value.rfind("--", 0) == 0 ? "expected a file" : "");
    };
    command.add_option(flag, path, help)->type_name("FILE")->check(named);
  }

  void add_table_and_page(CLI::App& command) {
    add_report(command, "--csv", arguments_.reports.csv, "Write the results as a table");
    add_report(command, "--html", arguments_.reports.html, "Write the results as a self-contained page");
  }

  void add_deck_commands() {
    CLI::App& run = with_deck(add(run_command, "run", "Verify, time and rank a deck's variants, and write its outputs",
                                  {"run deck.yaml --json today.json --html today.html",
                                   "run deck.yaml --set count=1e6 --set 'placement=[global, scratch]'",
                                   "run deck.yaml --once --memory-limit 2GiB --kokkos-device-id=1"}));
    run.add_flag("--once", arguments_.once, "One variant and one pass, with a sampled check and no timing");
    const auto set_limit = [this](const std::string& text) { arguments_.memory_limit = read_memory_limit(text); };
    run.add_option_function<std::string>("--memory-limit", set_limit,
                                         "The memory that arrays may take (default: what is free)")
        ->type_name("SIZE");
    add_report(run, "--json", arguments_.reports.json, "Write the results for compare, report and scripts");
    add_table_and_page(run);
    run.add_flag("-q,--quiet", arguments_.quiet, "Print only warnings and errors");

    CLI::App& check = with_deck(add(check_command, "check", "Validate a deck and its data and list its cases",
                                    {"check deck.yaml", "check deck.yaml --set table=gamma.csv"}));
    check.add_flag("--once", arguments_.once, "Check it as run --once would take it");

    CLI::App& inspect =
        with_deck(add(inspect_command, "inspect", "Show each variant's registers, local memory and loads",
                      {"inspect deck.yaml", "inspect deck.yaml --set placement=constant --sass"}));
    inspect.add_flag("--sass", arguments_.sass, "Print the machine code too");
  }

  void add_result_commands() {
    CLI::App& compare = add(compare_command, "compare", "Compare two result files; exit 1 on a regression",
                            {"compare before.json after.json", "compare before.json after.json --threshold 10"});
    compare.add_option("OLD", arguments_.old_result, "The earlier results")->required()->type_name("");
    compare.add_option("NEW", arguments_.result, "The later results")->required()->type_name("");
    compare.add_option("--threshold", threshold_, "The least change in time that counts")
        ->type_name("PERCENT")
        ->capture_default_str();

    CLI::App& report = add(report_command, "report", "Print a result file again, or write it in another format",
                           {"report today.json", "report today.json --html today.html"});
    report.add_option("RESULT", arguments_.result, "A file from run --json")->required()->type_name("");
    add_table_and_page(report);
  }

  CLI::App app_{"Perch finds the fastest way to store and read a kernel's table.", "perch"};
  std::vector<std::string> commands_;
  Arguments arguments_;

  std::string threshold_ = "5";  ///< Kept as text, since CLI11 would parse a number by the locale.
};

}  // namespace

Arguments parse_arguments(std::vector<std::string> words) { return Grammar().parse(std::move(words)); }

}  // namespace perch::app
