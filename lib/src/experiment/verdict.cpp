#include "experiment/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

namespace perch::engine {
namespace {

std::string factor_text(double factor) { return fmt::format("{:.{}f}×", factor, factor < 2 ? 2 : 1); }
double ratio_or_zero(double a, double b) { return b > 0 ? a / b : 0; }
Timing time_of(const VariantResult& variant) { return variant.seconds.value_or(Timing{}); }

/// Derives the bottleneck and the verdict of a timed result from its best variant.
class Judge {
 public:
  Judge(const CaseResult& result, const Variant& best, const DeclaredWork& work, const Machine& machine)
      : result_(result),
        variant_(best),
        work_(work),
        machine_(machine),
        best_(*result.named(result.best)),
        time_(time_of(best_)) {
    // Every launch of a pass moves the data again, and every rank has ceilings of its own.
    const auto launches = static_cast<double>(work.launches);
    const double gflops = best.arithmetic.in_double ? machine.double_gflops : machine.float_gflops;
    launch_share_ = ratio_or_zero(machine.launch_seconds * launches, time_.median);
    copy_share_ = best_.copy_fraction * launches / machine.ranks;
    fma_share_ = ratio_or_zero(best.arithmetic.flops, time_.median * gflops * 1e9 * machine.ranks);
    if (result.twin_seconds) twin_ = *result.twin_seconds;
  }

  /// Whether other programs disturbed the timing of the kernel or of the ceilings.
  bool is_disturbed() const {
    constexpr double longest_quiet_launch = 5e-4;
    return result_.busy > 0 || machine_.launch_seconds > longest_quiet_launch;
  }

  Bottleneck bottleneck() const {
    if (is_disturbed()) return Bottleneck::none;
    if (launch_share_ >= 0.5) return Bottleneck::launch;
    if (lookups_dominate()) return Bottleneck::table;
    // A launch share of 25% suffices if no other share is larger. The copy ceiling does not apply to data that stays in
    // the cache over many launches.
    const double traffic = result_.cache == CacheState::resident && work_.launches > 1 ? 0 : copy_share_;
    if (launch_share_ >= std::max({0.25, fma_share_, traffic})) return Bottleneck::launch;
    if (copy_share_ >= 0.6 && copy_share_ > fma_share_) return Bottleneck::memory;
    return work_.bytes > 0 || fma_share_ >= 0.6 ? Bottleneck::compute : Bottleneck::none;
  }

  std::string verdict() const {
    const VariantResult* wrong = result_.first_failed();
    const std::string warning =
        wrong != nullptr ? wrong->name + " gave a wrong result: find out why before you rely on any variant. " : "";
    const std::string storage = time_.samples < 2 ? "" : storage_reason();
    const std::string why = storage.empty() ? reason() : storage;
    return warning + advice() + " " + (why.empty() ? "" : why + " ") + limit();
  }

 private:
  double gain_over(const VariantResult& other) const { return ratio_or_zero(time_of(other).median, time_.median); }

  bool beats(const VariantResult* other) const {
    return other != nullptr && standing(result_, *other) == Standing::other && gain_over(*other) > 1 &&
           !tied(time_of(*other), time_);
  }

  /// The variant that the best is compared with: `global` with otherwise equal options, or else the simplest timed
  /// variant. Null if that is the best itself.
  const VariantResult* reference() const {
    const Candidate in_global = best_.options.with("team", {}).with("placement", "global");
    const VariantResult* found =
        result_.find([&](const VariantResult& variant) { return variant.options == in_global; });
    if (found != nullptr && found->status == Status::same_as) found = result_.named(found->same_as);
    if (found == nullptr || found == &best_ || !found->seconds) {
      found =
          result_.find([](const VariantResult& variant) { return variant.seconds && variant.name != baseline_name; });
    }
    return found == &best_ ? nullptr : found;
  }

  std::string advice() const {
    const std::vector<Ranked> rows = ranked(result_);
    const VariantResult* other = reference();
    if (rows.size() <= 1)
      return fmt::format("Use {}: it takes {} a pass, and nothing else was timed.", best_.name,
                         duration_text(time_.median));
    if (time_.samples < 2)
      return "There is no winner: one sample cannot rank the variants. Allow more time or samples.";

    const std::string over_other = beats(other) ? factor_text(gain_over(*other)) + " as fast as " + other->name : "";
    if (const VariantResult* own = result_.named(baseline_name); own != nullptr && own->seconds) {
      const double gain = gain_over(*own);
      if (tied(time_of(*own), time_))
        return "Keep your kernel: the best placement, " + best_.name + ", is not measurably faster.";
      if (gain < 1)
        return fmt::format("Keep your kernel: it is {} as fast as the best placement, {}.", factor_text(1 / gain),
                           best_.name);
      return fmt::format("Use {}: {} as fast as your kernel{}.", best_.name, factor_text(gain),
                         over_other.empty() ? "" : ", and " + over_other);
    }
    if (!over_other.empty()) return fmt::format("Use {}: {}.", best_.name, over_other);
    if (other != nullptr)
      return fmt::format("Use {}, though its gain over {} is within the noise.", best_.name, other->name);
    const VariantResult& slowest = *rows.back().variant;
    return fmt::format(
        "Use {}: nothing is measurably faster{}.", best_.name,
        beats(&slowest) ? fmt::format(", and {} takes {} as long", slowest.name, factor_text(gain_over(slowest))) : "");
  }

  /// The timed variant that differs from the best in this parameter, and in no other but the team shape.
  const VariantResult* sibling(const std::string& parameter) const {
    const auto rest = [&](const VariantResult& variant) {
      return variant.options.with("team", {}).with(parameter, {});
    };
    const VariantResult* closest = nullptr;
    for (const VariantResult& other : result_.variants) {
      if (!other.seconds || other.options[parameter] == best_.options[parameter] || rest(other) != rest(best_))
        continue;
      if (closest == nullptr || gain_over(other) < gain_over(*closest)) closest = &other;
    }
    return closest;
  }

  /// Explains the layout and the search of tabulated functions, from the times of the others.
  std::string storage_reason() const {
    std::vector<std::string> sentences;
    if (const VariantResult* other = sibling("layout")) {
      const std::string& own = best_.options["layout"].name();
      const std::string& named = own.empty() ? other->options["layout"].name() : own;
      const bool is_compact = (named == "interleaved") != own.empty();
      const char* why = is_compact ? "it is the smaller, so more of it stays in the cache"
                                   : "it stores more, and so needs fewer loads or less arithmetic for a point";
      sentences.push_back(!beats(other) ? "The layout makes no measurable difference."
                          : own.empty() ? fmt::format("The default layout is {} as fast as {}: {}.",
                                                      factor_text(gain_over(*other)), named, why)
                                        : fmt::format("The layout {} is {} as fast as the default: {}.", named,
                                                      factor_text(gain_over(*other)), why));
    }
    if (const VariantResult* other = sibling("search"); beats(other)) {
      sentences.push_back(best_.options["search"].empty()
                              ? "A guide to the knots makes it " + factor_text(gain_over(*other)) +
                                    " as fast as bisection."
                              : "Bisection is " + factor_text(gain_over(*other)) +
                                    " as fast as a guide, which saves too few steps for the cache that it takes.");
    }
    return joined(sentences, " ");
  }

  /// Explains the ranking from the access pattern.
  std::string reason() const {
    const AccessPattern* busiest = nullptr;
    for (const AccessPattern& pattern : result_.access) {
      if (!pattern.pinned && (busiest == nullptr || pattern.lookups_per_item > busiest->lookups_per_item))
        busiest = &pattern;
    }
    if (busiest == nullptr || busiest->lookups_per_item == 0 || !variant_.reads_table || time_.samples < 2) return {};
    const std::string& placement = best_.options["placement"].name();
    const ReadPath path = best_.options.placement().path;
    const VariantResult* other = reference();
    const bool gains = beats(other) && other->options["placement"] == "global" && placement != "global";
    const std::string read = size_text(busiest->entries_read * busiest->entry_bytes);
    const std::string of_table = result_.access.size() > 1 ? " of \"" + busiest->table + '"' : "";

    if (busiest->entries_per_warp == 0) {
      const std::string lookups = result_.item_name == "lookup"
                                      ? fmt::format("The lookups read {} of entries{}", read, of_table)
                                      : fmt::format("Each {} makes {} in {} of entries{}", item_label(result_),
                                                    lookups_text(*busiest), read, of_table);
      if (!gains || machine_.threads == 0) return lookups + ".";
      return lookups + (path == ReadPath::lanes
                            ? ", which " + placement + " serves a vector at a time."
                            : ". On a CPU every placement reads through the same caches, so the gain "
                              "is in the code that the compiler makes for " +
                                  placement + ".");
    }
    const std::string warp = warp_text(*busiest, of_table);
    if (!gains) return fmt::format("A {}, from {} in all.", warp, read);
    if (path == ReadPath::constant_cache) {
      return fmt::format("A {}, which {} serves from the constant cache, with no load from global memory.", warp,
                         placement);
    }
    const bool leaves_l1 = path != ReadPath::global_memory && path != ReadPath::local_memory;
    if (leaves_l1 && busiest->lines_per_warp >= 1.5)
      return fmt::format("A {}, which global memory serves one cache line at a time.", warp);
    return fmt::format("A {}, which {} serves {}.", warp, placement,
                       leaves_l1 ? "with no load from global memory" : "through the same cache by another path");
  }

  bool lookups_dominate() const {
    const double gain = twin_.samples > 1 ? ratio_or_zero(time_.median, twin_.median) : 0;
    if (gain >= 1.15 && twin_.high < time_.low) return true;
    // Noise only adds time: it can make the intervals overlap, but a real gap still shows at their low ends.
    return gain >= 1.5 && time_.low >= 1.25 * twin_.low;
  }

  std::string copy_clause() const {
    const std::string text = percent_text(copy_share_) + " of the copy ceiling";
    const bool resident = result_.cache == CacheState::resident;
    if (copy_share_ <= 1.02) return resident ? text + ", with data that fits in the cache" : text;
    return text + ", which it can pass because " +
           (resident ? "its data fits in the cache"
                     : "reads, and writes to what was just read, cost less than a copy's writes");
  }

  std::string limit() const {
    if (is_disturbed()) return "What limits it cannot be told, as other programs kept the machine busy.";
    std::vector<std::string> shares;
    if (fma_share_ > 0) shares.push_back(percent_text(fma_share_) + " of the FMA ceiling");
    if (copy_share_ > 0) shares.push_back(copy_clause());
    const std::string runs_at = shares.empty() ? "" : " It runs at " + joined(shares, " and ") + ".";
    const double twin_gain = ratio_or_zero(time_.median, twin_.median);
    const std::string without_lookups = twin_.samples < 2 ? ""
                                        : tied(twin_, time_)
                                            ? "without lookups it is not measurably faster"
                                            : "without lookups it is " + factor_text(twin_gain) + " as fast";
    switch (bottleneck()) {
      case Bottleneck::launch:
        return fmt::format("What is left is the cost of launching: {} a launch, beside {} for an empty one.",
                           duration_text(time_.median / static_cast<double>(work_.launches)),
                           duration_text(machine_.launch_seconds));
      case Bottleneck::table:
        return "What is left is still the table: without lookups the kernel is " + factor_text(twin_gain) +
               " as fast." + runs_at;
      case Bottleneck::memory:
        return "What is left is memory traffic, at " + copy_clause() + ".";
      case Bottleneck::compute:
        if (fma_share_ >= 0.6) return "What is left is arithmetic, at " + shares.front() + ".";
        return "What is left is the kernel's instructions and the latency of its loads" +
               (!without_lookups.empty() ? ": " + without_lookups
                : variant_.reads_table   ? ", its lookups among them"
                                         : "") +
               "." + runs_at;
      case Bottleneck::none:
        break;
    }
    return (without_lookups.empty() ? "" : "The table is not what limits it: " + without_lookups + ". ") +
           "Declare the kernel's bytes to learn how near it is to the machine's limits." + runs_at;
  }

  const CaseResult& result_;
  const Variant& variant_;
  const DeclaredWork& work_;
  const Machine& machine_;
  const VariantResult& best_;
  Timing time_;
  Timing twin_;  ///< Has no samples if no twin was timed.

  // How near the best variant comes to each limit: 1 is at the limit, and 0 is unknown.
  double launch_share_ = 0;
  double copy_share_ = 0;
  double fma_share_ = 0;
};

}  // namespace

void judge(CaseResult& result, const Variant& best, const DeclaredWork& work, const Machine& machine) {
  const Judge seen(result, best, work, machine);
  result.bottleneck = seen.bottleneck();
  result.verdict = seen.verdict();
}

}  // namespace perch::engine
