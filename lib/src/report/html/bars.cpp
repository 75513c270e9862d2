#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <perch/engine/report/summary.hpp>

#include "report/html/charts.hpp"

namespace perch::engine {
namespace {

/// A ceiling more than this many times as fast as the best variant is not drawn, since the bars would be tiny.
constexpr double farthest_ceiling = 12;

struct Ceiling {
  double seconds = 0;  ///< The time of a pass at the ceiling; 0 if unknown.
  std::string name;
};

Ceiling ceiling_of(const CaseResult& result, const VariantResult& fastest, const Machine& machine) {
  if (result.bottleneck == Bottleneck::launch && machine.launch_seconds > 0) {
    const double launches = result.item_name == "launch" ? static_cast<double>(result.items) : 1;
    return {launches * machine.launch_seconds, "an empty launch, " + duration_text(machine.launch_seconds)};
  }
  if (!(machine.copy_gbs > 0)) return {};
  return {static_cast<double>(fastest.bytes) / machine.copy_gbs * 1e-9,
          "the copy ceiling, " + figure_text(machine.copy_gbs) + " GB/s"};
}

/// Bars show speed, so their length is proportional to 1 / time. `shortest` is the time at the right edge.
struct SpeedScale {
  double shortest = 0;
  double ceiling = 0;  ///< 0 if it is not drawn.

  double percent(double seconds) const { return seconds > shortest ? 100 * shortest / seconds : 100; }

  std::string bar(const Timing& seconds) const {
    std::string svg = fmt::format(
        R"(<svg class="bar" aria-hidden="true"><rect y="5" height="16" rx="2" width="{0:.2f}%"/>)"
        R"(<g class="whisker"><line x1="{1:.2f}%" x2="{2:.2f}%" y1="13" y2="13"/>)"
        R"(<line x1="{1:.2f}%" x2="{1:.2f}%" y1="8" y2="18"/><line x1="{2:.2f}%" x2="{2:.2f}%" y1="8" y2="18"/></g>)",
        percent(seconds.median), percent(seconds.high), percent(seconds.low));
    if (ceiling > 0) {
      svg += fmt::format(R"(<line class="ceiling" x1="{0:.2f}%" x2="{0:.2f}%" y1="0" y2="26"/>)", percent(ceiling));
    }
    return svg + "</svg>";
  }
};

std::string bar_row(const char* kind, const std::string& label, const CaseResult& result, const Timing& seconds,
                    const SpeedScale& scale, const std::string& rate, const std::string& share) {
  return fmt::format(
      R"(<tr class="{}"><th>{}</th><td title="95% interval {}, {} samples">{}</td><td>{}</td><td>{}</td>)"
      "<td>{}</td><td>{}</td></tr>\n",
      kind, label, interval_text(seconds), seconds.samples, scale.bar(seconds), duration_text(seconds.median),
      duration_text(per_item(result, seconds.median)), rate, share);
}

}  // namespace

std::string bars_html(const CaseResult& result, const Machine& machine) {
  const std::vector<Ranked> order = ranked(result);
  if (order.empty()) return {};
  const double fastest = order.front().seconds.median;
  const Timing twin = result.twin_seconds.value_or(Timing{});
  const Ceiling ceiling = ceiling_of(result, *order.front().variant, machine);
  const bool in_reach = ceiling.seconds * farthest_ceiling >= fastest;
  const double shortest =
      std::min({fastest, twin.median > 0 ? twin.median : fastest, in_reach ? ceiling.seconds : fastest});
  const SpeedScale scale{shortest / 1.04, in_reach ? ceiling.seconds : 0};

  std::string html =
      fmt::format(R"(<div class="scroll"><table class="bars"><tr><th>variant</th><th>speed</th><th>time</th>)"
                  "<th>per {}</th><th>GB/s</th><th>of copy</th></tr>\n",
                  escaped(item_label(result)));
  for (const auto& [variant, seconds] : order) {
    constexpr std::array<const char*, 3> kinds{"best", "tied", "other"};  // In the order of Standing.
    const Standing place = standing(result, *variant);
    const char* kind = kinds[static_cast<std::size_t>(place)];
    const std::string tag = place == Standing::other ? "" : fmt::format(R"( <span class="tag">{}</span>)", kind);
    const std::string resources =
        variant->registers == 0
            ? ""
            : fmt::format(" <small>{} registers, {} local, {} occupancy</small>", variant->registers,
                          size_text(variant->local_bytes), percent_text(variant->occupancy));
    html += bar_row(kind, fmt::format("{}{}{}", escaped(variant->name), tag, resources), result, seconds, scale,
                    variant->bytes > 0 ? figure_text(gigabytes_per_second(*variant, seconds)) : "",
                    variant->copy_fraction > 0 ? percent_text(variant->copy_fraction) : "");
  }
  if (twin.median > 0) html += bar_row("twin", "no-lookup twin", result, twin, scale, "", "");
  html += R"(</table></div><p class="note">Longer is faster; whiskers span the 95% interval.)";
  if (in_reach) {
    html += " The dashed line is " + ceiling.name + ".";
  } else if (ceiling.seconds > 0) {
    html += fmt::format(" Off the chart, {}× the fastest: {}.", figure_text(fastest / ceiling.seconds), ceiling.name);
  }
  return html + "</p>\n";
}

}  // namespace perch::engine
