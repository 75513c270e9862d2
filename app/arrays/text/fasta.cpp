#include "arrays/text/readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "arrays/errors.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

/// The bytes that are decoded at once. Each such block has a checkpoint.
constexpr std::int64_t fasta_block = 1 << 16;

enum class FastaState : char { line_start, title, sequence };

/// A letter, or the symbol for a stop or a gap. Written without branches, so that a loop over it vectorises.
bool is_residue(char c) {
  return static_cast<bool>(static_cast<int>(static_cast<unsigned char>((c | 0x20) - 'a') < 26) |
                           static_cast<int>(c == '*') | static_cast<int>(c == '-') | static_cast<int>(c == '.'));
}

bool all_residues(std::string_view text) {
  unsigned char others = 0;
#pragma omp simd reduction(| : others)
  for (std::size_t i = 0; i < text.size(); ++i) others |= is_residue(text[i]) ? 0 : 1;
  return others == 0;
}

/// Removes the titles and the white space from consecutive blocks of a file.
class FastaFilter {
 public:
  FastaFilter(const InputFile& file, FastaState state) : file_(file), state_(state) {}

  /// The residues of the block at `offset`. Valid until the next call.
  std::string_view residues(std::int64_t offset) {
    block_.resize(std::min(fasta_block, file_.size() - offset));
    file_.read(offset, block_.data(), static_cast<std::int64_t>(block_.size()));
    kept_ = 0;
    std::string_view rest = block_;
    if (offset == 0 && starts_with(rest, "\xef\xbb\xbf")) rest.remove_prefix(3);
    const bool has_returns = rest.find('\r') != std::string_view::npos;
    while (!rest.empty()) {
      const std::size_t end = has_returns ? std::find_if(rest.begin(), rest.end(), is_line_end) - rest.begin()
                                          : std::min(rest.find('\n'), rest.size());
      take(rest.substr(0, end));
      if (end == rest.size()) break;
      lines_ += rest[end] == '\n' && after_return_ ? 0 : 1;
      after_return_ = rest[end] == '\r';
      state_ = FastaState::line_start;
      rest.remove_prefix(end + 1);
    }
    return {block_.data(), kept_};
  }

  FastaState state() const { return state_; }
  std::int64_t records() const { return records_; }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

  /// Filters a line, or the part of one that lies in this block.
  void take(std::string_view part) {
    if (!part.empty()) after_return_ = false;
    if (state_ == FastaState::line_start) {
      part = trim(part);
      if (part.empty()) return;
      state_ = part.front() == '>' || part.front() == ';' ? FastaState::title : FastaState::sequence;
      records_ += part.front() == '>' ? 1 : 0;
    }
    if (state_ == FastaState::title) return;
    if (all_residues(part)) {
      std::memmove(block_.data() + kept_, part.data(), part.size());
      kept_ += part.size();
      return;
    }
    for (const char c : part) {
      if (is_residue(c)) {
        block_[kept_++] = c;
      } else if (!is_space(c) && c != '\x1a') {
        fail(c);
      }
    }
  }

  [[noreturn]] void fail(char c) const {
    const char* cause = c == '@'   ? "this looks like FASTQ; convert it to FASTA"
                        : c == '>' ? "a title must start its line"
                                   : "FASTA has titles that start with >, and lines of letters, in ASCII";
    throw InputError(
        fmt::format("{}:{}: {} is no part of a sequence; {}", file_.name(), lines_ + 1, excerpt({&c, 1}), cause));
  }

  const InputFile& file_;
  FastaState state_;
  std::string block_;
  std::size_t kept_ = 0;
  std::int64_t lines_ = 0;
  bool after_return_ = false;
  std::int64_t records_ = 0;
};

/// The state at the start of a block, from which decoding can resume.
struct FastaCheckpoint {
  std::int64_t residues;
  FastaState state;
};

class FastaArray : public Array {
 public:
  FastaArray(const InputFile& file, std::int64_t residues, std::vector<FastaCheckpoint> checkpoints)
      : Array(DType::uint8, {residues}, file.name()), file_(file), checkpoints_(std::move(checkpoints)) {}

  void read(Span elements, void* out) const override {
    if (elements.count == 0) return;
    const auto after = std::upper_bound(
        checkpoints_.begin(), checkpoints_.end(), elements.first,
        [](std::int64_t first, const FastaCheckpoint& checkpoint) { return first < checkpoint.residues; });
    auto block = static_cast<std::size_t>(after - checkpoints_.begin()) - 1;
    FastaFilter filter(file_, checkpoints_[block].state);
    for (std::int64_t at = elements.first; at < elements.end(); ++block) {
      const std::string_view found = filter.residues(static_cast<std::int64_t>(block) * fasta_block);
      const std::int64_t first = checkpoints_[block].residues;
      const std::int64_t end = block + 1 < checkpoints_.size() ? checkpoints_[block + 1].residues : size();
      if (static_cast<std::int64_t>(found.size()) != end - first) {
        throw SystemError(origin() + ": has changed while it was read");
      }
      at += static_cast<std::int64_t>(
          found.copy(static_cast<char*>(out) + (at - elements.first), elements.end() - at, at - first));
    }
  }

 private:
  InputFile file_;
  std::vector<FastaCheckpoint> checkpoints_;
};

}  // namespace

Reading open_fasta(const InputFile& file) {
  FastaFilter filter(file, FastaState::line_start);
  std::vector<FastaCheckpoint> checkpoints;
  std::int64_t residues = 0;
  for (std::int64_t offset = 0; offset < file.size(); offset += fasta_block) {
    checkpoints.push_back({residues, filter.state()});
    residues += static_cast<std::int64_t>(filter.residues(offset).size());
  }
  const std::int64_t records = filter.records();
  return {std::make_shared<FastaArray>(file, residues, std::move(checkpoints)), "FASTA",
          records > 1 ? fmt::format("{} records joined", records) : ""};
}

}  // namespace perch::app
