#pragma once

#include <filesystem>
#include <string>

#include "deck/node.hpp"

namespace perch::app {

/// One YAML document. Throws InputError for bad syntax, duplicate keys and anything past the limits.
NodePtr parse_yaml(std::string text, const DeckSource& source);

NodePtr read_yaml(const std::filesystem::path& path);

}  // namespace perch::app
