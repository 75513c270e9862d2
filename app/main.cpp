#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "cli/cli.hpp"
#include "device/start.hpp"
#include "instruction_set.hpp"
#include "run/ranks.hpp"
#include "workloads/workloads.hpp"

int main(int argc, char** argv) try {
  using namespace perch::app;
#ifdef PERCH_PROGRAMS_FOLDER
  run_widest_program(PERCH_PROGRAMS_FOLDER, argv);
#endif
  const Ranks ranks(argc, argv);

  // Kokkos gets only its own flags: it would react to --help, and version 3 to --threads and --device.
  std::vector<std::string> arguments;
  std::vector<std::string> kokkos_flags;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    (argument.rfind("--kokkos-", 0) == 0 ? kokkos_flags : arguments).push_back(argument);
  }
  // Kokkos prints its help when it starts, so that needs a command which starts it.
  if (arguments.empty() && kokkos_flags == std::vector<std::string>{"--kokkos-help"}) arguments = {"info"};

  std::unique_ptr<Device> device;
  const auto started = [&]() -> Device& {
    if (!device) device = start_device(kokkos_flags, ranks.local_rank(), ranks.local_size());
    return *device;
  };
  return run_cli(arguments, all_workloads(), started, ranks, std::cout, std::cerr);
} catch (const perch::app::Failure& failure) {
  std::cerr << "perch: " << failure.what() << '\n';
  return static_cast<int>(failure.code());
} catch (const std::exception& error) {
  std::cerr << "perch: " << error.what() << '\n';
  return static_cast<int>(perch::app::ExitCode::failure);
}
