#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <perch/engine/report/summary.hpp>

#include "report/html/charts.hpp"

namespace perch::engine {
namespace {

// The plot's edges within a 500 × 300 drawing. The right margin holds the curves' names.
constexpr double plot_left = 58, plot_right = 356, plot_top = 12, plot_bottom = 258;
constexpr double label_height = 14;
constexpr std::size_t most_labels = 17;
constexpr std::size_t longest_label = 19;  // Longer names are squeezed to fit.

/// Maps [low, high] to [from, to].
struct ChartScale {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  double from = 0;
  double to = 1;

  double operator()(double value) const {
    const auto along = [this](double x) { return logarithmic ? std::log(x) : x; };
    return from + (to - from) * (along(std::clamp(value, low, high)) - along(low)) / (along(high) - along(low));
  }
};

struct CurvePoint {
  double x = 0;
  Timing seconds;  ///< The time per item.
};
using Curves = std::map<std::string, std::vector<CurvePoint>>;

Curves curves_of(const CaseGroup& facet, const SweepAxis& axis) {
  Curves curves;
  for (const auto& entry : facet.cases) {
    const CaseResult& result = *entry.result;
    for (const auto& [variant, seconds] : ranked(result)) {
      const Timing each{per_item(result, seconds.median), per_item(result, seconds.low),
                        per_item(result, seconds.high)};
      curves[variant->name].push_back({swept_number(result, axis.name).value_or(0), each});
    }
  }
  for (auto& curve : curves) {
    std::sort(curve.second.begin(), curve.second.end(), [](const auto& a, const auto& b) { return a.x < b.x; });
  }
  return curves;
}

ChartScale time_scale(const Curves& curves) {
  double low = std::numeric_limits<double>::max();
  double high = 0;
  for (const auto& curve : curves) {
    for (const auto& point : curve.second) {
      low = std::min(low, point.seconds.median);
      high = std::max(high, point.seconds.median);
    }
  }
  // The range must span two ticks, and is clamped because a file may hold any number.
  low = std::clamp(low / 1.2, 1e-18, 1e9);
  return {low, std::clamp(high * 1.2, low * 2.6, 1e10), true, plot_bottom, plot_top};
}

std::string time_ticks(const ChartScale& y) {
  std::string svg;
  const bool decades_only = y.high / y.low > 500;
  for (int power = static_cast<int>(std::floor(std::log10(y.low))); std::pow(10.0, power) <= y.high; ++power) {
    for (const int step : {1, 2, 5}) {
      const double tick = step * std::pow(10.0, power);
      if (tick < y.low || tick > y.high || (decades_only && step != 1)) continue;
      svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
                         plot_left, y(tick), plot_right, plot_left - 9, y(tick) + 4, duration_text(tick));
    }
  }
  return svg;
}

std::string axis_ticks(const SweepAxis& axis, const ChartScale& x) {
  std::string svg =
      fmt::format(R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}" text-anchor="middle">{}</text>)", plot_left,
                  plot_bottom, plot_right, (plot_left + plot_right) / 2, plot_bottom + 36, escaped(axis.name));
  double free_from = 0;
  for (const double value : axis.values) {
    const std::string label = axis_label(value);
    const double half_width = 3.5 * static_cast<double>(label.size()) + 2;
    if (x(value) - half_width < free_from) continue;
    free_from = x(value) + half_width;
    svg += fmt::format(
        R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)", x(value),
        plot_bottom, plot_bottom + 17, label);
  }
  return svg;
}

/// Where the name of a curve goes: beside its last point, unless another name is in the way.
std::map<std::string, double> label_heights(const Curves& curves, const ChartScale& y, const Legend& legend) {
  std::vector<std::pair<double, std::string>> labels;
  for (const auto& entry : legend.wins()) {
    const auto curve = curves.find(entry.first);
    if (curve == curves.end() || labels.size() == most_labels) continue;
    labels.emplace_back(y(curve->second.back().seconds.median), entry.first);
  }
  std::sort(labels.begin(), labels.end());
  for (std::size_t i = 1; i < labels.size(); ++i) {
    labels[i].first = std::max(labels[i].first, labels[i - 1].first + label_height);
  }
  std::map<std::string, double> heights;
  double lowest = plot_bottom;
  for (auto label = labels.rbegin(); label != labels.rend(); ++label) {
    lowest = (heights[label->second] = std::min(label->first, lowest)) - label_height;
  }
  return heights;
}

std::string curve_marks(const std::vector<CurvePoint>& points, const ChartScale& x, const ChartScale& y) {
  std::string line;
  std::string marks;
  for (const auto& [at, seconds] : points) {
    line += fmt::format("{:.1f},{:.1f} ", x(at), y(seconds.median));
    marks += fmt::format(R"(<path d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle cx="{0:.1f}" cy="{3:.1f}" r="2.5"/>)", x(at),
                         y(seconds.low > 0 ? seconds.low : seconds.median),
                         y(seconds.high > 0 ? seconds.high : seconds.median), y(seconds.median));
  }
  return fmt::format(R"(<polyline points="{}"/>{})", line, marks);
}

std::string curves_svg(const Curves& curves, const ChartScale& x, const ChartScale& y, const Legend& legend) {
  const auto heights = label_heights(curves, y, legend);
  std::string svg;
  // The winners are drawn last, on top.
  for (auto entry = legend.wins().rbegin(); entry != legend.wins().rend(); ++entry) {
    const std::string& name = entry->first;
    const auto curve = curves.find(name);
    if (curve == curves.end()) continue;
    svg += fmt::format(R"(<g class="curve {}"><title>{}</title>{})", legend.style(name), escaped(name),
                       curve_marks(curve->second, x, y));
    if (const auto height = heights.find(name); height != heights.end()) {
      const CurvePoint& last = curve->second.back();
      svg += fmt::format(R"(<path class="leader" d="M{:.1f} {:.1f}H{}L{} {:.1f}"/>)"
                         R"(<text x="{}" y="{:.1f}"{}><tspan>{}</tspan> {}</text>)",
                         x(last.x), y(last.seconds.median), plot_right, plot_right + 14, height->second,
                         plot_right + 17, height->second + 4,
                         name.size() > longest_label ? R"( textLength="126" lengthAdjust="spacingAndGlyphs")" : "",
                         legend.letter(name), escaped(name));
    }
    svg += "</g>\n";
  }
  return svg;
}

}  // namespace

std::string curves_html(const CaseGroup& group, const std::vector<SweepAxis>& axes, const Legend& legend) {
  const SweepAxis& axis = *std::max_element(axes.begin(), axes.end(), [](const SweepAxis& a, const SweepAxis& b) {
    return a.values.size() < b.values.size();
  });
  const double first = axis.values.front();
  const double last = axis.values.back();
  // Use a logarithmic axis if the median value lies in the lowest quarter of the range.
  const bool logarithmic = first > 0 && axis.values[(axis.values.size() - 1) / 2] < first + (last - first) / 4;
  const ChartScale x{first, last, logarithmic, plot_left + 8, plot_right - 4};

  std::string html;
  for (const auto& facet : facets(group, {axis.name})) {
    const Curves curves = curves_of(facet, axis);
    if (curves.empty()) continue;
    const ChartScale y = time_scale(curves);
    const std::string title = escaped("Time per " + item_label(*facet.cases.front().result) +
                                      (facet.name.empty() ? "" : ", at " + facet.name));
    html +=
        fmt::format(R"(<figure class="card"><figcaption>{0}</figcaption>)"
                    R"(<svg class="curves" viewBox="0 0 500 300" role="img" aria-label="{0}">{1}{2}{3}</svg></figure>)",
                    title, time_ticks(y), axis_ticks(axis, x), curves_svg(curves, x, y, legend));
  }
  return html.empty() ? "" : R"(<div class="charts">)" + html + "</div>\n";
}

}  // namespace perch::engine
