#pragma once

// A colour table that has been evaluated for all 2^24 colours of 8 bits. It takes 64 MiB, and one load for a pixel.

#include <cstdint>

#include <perch/kernels/interpolate/grade.hpp>

namespace perch {

namespace detail {
inline namespace PERCH_ISA {

using BakedColour = Pack<std::uint8_t, 4>;

struct ListColours {
  BakedColour* colours;
  PERCH_INLINE void operator()(std::int64_t i) const {
    colours[i] = {
        {static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(i >> 8), static_cast<std::uint8_t>(i >> 16), 0}};
  }
};

template <class Space, int Channels>
struct LookUpColours {
  using Run = PixelRun<Space, std::uint8_t, Channels>;
  Run run;
  const BakedColour* colours;
  float alpha_scale;

  PERCH_INLINE void operator()(std::int64_t item) const {
    typename Run::Samples samples = run.load(item);
    BakedColour found[Run::length];
    PERCH_EACH
    for (int p = 0; p < Run::length; ++p) {
      const int i = p * Channels;
      found[p] = load_pack<4>(colours[samples[i] | samples[i + 1] << 8 | samples[i + 2] << 16].values);
    }
    PERCH_EACH
    for (int p = 0; p < Run::length; ++p) {
      PERCH_UNROLL
      for (int c = 0; c < Channels; ++c) {
        std::uint8_t& sample = samples[p * Channels + c];
        sample = c < 3 ? found[p][c] : Run::as_sample(alpha_scale * static_cast<float>(sample));
      }
    }
    run.store(item, samples);
  }
};

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

class BakedColours {
 public:
  /// Enqueues the work on `space`. The arguments are those of perch::grade.
  BakedColours(const Kokkos::DefaultExecutionSpace& space, const Table<ColourNode>& nodes, const GradeOptions& options)
      : colours_(detail::allocate<decltype(colours_)>(space, "perch::BakedColours", count)),
        alpha_scale_(options.alpha_scale) {
    using Space = Kokkos::DefaultExecutionSpace;
    if (detail::is_host<Space>) engine::advise_huge_pages(colours_.data(), 4 * count);
    Kokkos::parallel_for("perch::BakedColours::list", detail::Range<Space>(space, 0, count),
                         detail::ListColours{colours_.data()});
    const Kokkos::View<std::uint8_t**, Kokkos::LayoutRight> all(reinterpret_cast<std::uint8_t*>(colours_.data()), count,
                                                                4);
    const Choice global("global");
    grade(space, nodes, all, all, global, options);
  }

  /// As perch::grade, with the same results, for Views of std::uint8_t.
  template <class Space, class Pixels, class Out>
  void apply(const Space& space, const Pixels& pixels, const Out& out) const {
    detail::with_pixel_run<Space>(pixels, out, [&](const auto& run) {
      using Kernel = detail::LookUpColours<Space, std::decay_t<decltype(run)>::channels>;
      Kokkos::parallel_for("perch::grade", detail::Range<Space>(space, 0, run.items()),
                           Kernel{run, colours_.data(), alpha_scale_});
    });
  }

 private:
  static constexpr std::int64_t count = 1 << 24;
  Kokkos::View<detail::BakedColour*> colours_;
  float alpha_scale_;
};

}  // namespace PERCH_ISA
}  // namespace perch
