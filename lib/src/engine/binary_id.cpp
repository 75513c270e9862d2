#include <elf.h>
#include <link.h>
#include <sys/stat.h>

#include <cstring>

#include <perch/engine/host.hpp>

namespace perch::engine {
namespace {

/// The GNU build id in hexadecimal; empty if the linker wrote none.
std::string build_id_of(const dl_phdr_info& object) {
  std::string id;
  for (int i = 0; i < object.dlpi_phnum; ++i) {
    const auto& segment = object.dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const unsigned char*>(object.dlpi_addr + segment.p_vaddr);
    const auto padded = [unit = segment.p_align == 8 ? 8 : 4](std::size_t bytes) {
      return (bytes + unit - 1) / unit * unit;
    };
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      ElfW(Nhdr) note;
      std::memcpy(&note, notes + at, sizeof(note));
      const unsigned char* content = notes + at + padded(sizeof(note) + note.n_namesz);
      const bool is_id =
          note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && std::memcmp(notes + at + sizeof(note), "GNU", 4) == 0;
      for (std::size_t byte = 0; is_id && byte < note.n_descsz; ++byte) {
        id += {"0123456789abcdef"[content[byte] >> 4], "0123456789abcdef"[content[byte] & 15]};
      }
      at = content - notes + padded(note.n_descsz);
    }
  }
  return id;
}

std::string id_of(const dl_phdr_info& object) {
  if (std::string id = build_id_of(object); !id.empty()) return id;
  struct stat file {};
  stat(*object.dlpi_name != '\0' ? object.dlpi_name : "/proc/self/exe", &file);
  return std::to_string(file.st_size) + "-" + std::to_string(file.st_mtim.tv_sec) + "." +
         std::to_string(file.st_mtim.tv_nsec);
}

}  // namespace

std::string binary_id(const void* address) {
  struct Query {
    std::uintptr_t address;
    std::string id;
  } query{reinterpret_cast<std::uintptr_t>(address), {}};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        Query& asked = *static_cast<Query*>(data);
        bool holds = false;
        for (int i = 0; i < object->dlpi_phnum; ++i) {
          const auto& segment = object->dlpi_phdr[i];
          holds = holds || (segment.p_type == PT_LOAD &&
                            asked.address - (object->dlpi_addr + segment.p_vaddr) < segment.p_memsz);
        }
        if (holds || asked.id.empty()) asked.id = id_of(*object);  // The program comes first.
        return holds ? 1 : 0;
      },
      &query);
  return query.id;
}

}  // namespace perch::engine
