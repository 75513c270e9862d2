#include "run/ranks.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "model/error.hpp"

#ifdef PERCH_HAS_MPI
#include <mpi.h>
#endif

namespace perch::app {
namespace {

/// Whether an MPI launcher started this process as one of several. PMIx gives no count, so it always counts as several.
bool launched_with_others() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (!is_set("OMPI_COMM_WORLD_SIZE") && !is_set("PMI_SIZE") && !is_set("PMI_RANK") && !is_set("PMIX_RANK"))
    return false;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(name)) return std::strtol(size, nullptr, 10) > 1;
  }
  return true;
}

/// The all-gather on which every collective is built. Collectives are rare and small, so speed does not matter.
std::vector<std::string> exchange_texts(const std::string& mine, [[maybe_unused]] int ranks) {
#ifdef PERCH_HAS_MPI
  if (ranks > 1) {
    const int length = static_cast<int>(mine.size());
    std::vector<int> lengths(ranks);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(ranks + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::string all(starts.back(), '\0');
    MPI_Allgatherv(mine.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, MPI_COMM_WORLD);
    std::vector<std::string> texts(ranks);
    for (int rank = 0; rank < ranks; ++rank) texts[rank] = all.substr(starts[rank], lengths[rank]);
    return texts;
  }
#endif
  return {mine};
}

}  // namespace

Ranks::Ranks([[maybe_unused]] int& argc, [[maybe_unused]] char**& argv) {
  if (!launched_with_others()) return;
#ifdef PERCH_HAS_MPI
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  started_ = true;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  MPI_Comm_free(&machine);
#else
  throw InputError(
      "started as one of several MPI ranks, but built without MPI, so each would do all the work; "
      "rebuild with -DPERCH_MPI=ON, or run one process");
#endif
}

Ranks::~Ranks() {
  if (!started_) return;
#ifdef PERCH_HAS_MPI
  MPI_Finalize();
#endif
}

Span Ranks::share(std::int64_t units) const {
  const std::int64_t each = units / size_;
  const std::int64_t extra = units % size_;
  return {rank_ * each + std::min<std::int64_t>(rank_, extra), each + (rank_ < extra ? 1 : 0)};
}

std::vector<std::string> Ranks::check_in(int code, const std::string& text) const {
  if (failure_) return {};
  std::vector<std::string> texts = exchange_texts(static_cast<char>(code) + text, size_);
  for (std::string& entry : texts) {
    const int its_code = static_cast<unsigned char>(entry.front());
    entry.erase(0, 1);
    if (its_code != 0 && !failure_) failure_ = Outcome{its_code, entry};
  }
  return texts;
}

std::vector<std::string> Ranks::gather(const std::string& text) const {
  std::vector<std::string> texts = check_in(0, text);
  if (failure_) throw Failure(static_cast<ExitCode>(failure_->code), failure_->message);
  return texts;
}

void Ranks::barrier() const { gather({}); }

double Ranks::max(double value) const {
  const std::vector<double> values = gather_values(value);
  return *std::max_element(values.begin(), values.end());
}

std::string Ranks::broadcast(const std::string& text) const { return gather(rank_ == 0 ? text : "").front(); }

Ranks::Outcome Ranks::finish(const Outcome& mine) const {
  if (size_ == 1) return mine;
  check_in(mine.code, mine.message);
  return failure_.value_or(mine);
}

}  // namespace perch::app
