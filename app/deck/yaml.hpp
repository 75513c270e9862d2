#pragma once

#include <filesystem>
#include <string>

#include "deck/node.hpp"

namespace perch::app {

/// Parses one YAML document. Throws InputError for bad syntax, duplicate keys or an exceeded limit.
NodePtr parse_yaml(std::string text, const DeckSource& source);

NodePtr read_yaml(const std::filesystem::path& path);

}  // namespace perch::app
