#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace perch::fuzz {

/// Puts the fuzzer's bytes in a file of this name, in a folder that is removed at exit.
inline std::filesystem::path input_file(const std::string& name, const std::uint8_t* data, std::size_t size) {
  struct Folder {
    std::string path = std::filesystem::temp_directory_path() / "perch-fuzz-XXXXXX";
    Folder() {
      if (mkdtemp(path.data()) == nullptr) std::abort();
    }
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  };
  static const Folder folder;
  std::filesystem::path path = std::filesystem::path(folder.path) / name;
  std::filesystem::remove(path);  // Truncating it instead would make some file systems wait for the disk.
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  return path;
}

}  // namespace perch::fuzz
