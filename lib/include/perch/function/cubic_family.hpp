#pragma once

#include <string>
#include <utility>
#include <vector>

#include <perch/function/axis_access.hpp>
#include <perch/function/cell.hpp>

namespace perch {

template <class T>
struct ValueAndDerivative {
  T value;
  T derivative;
};

/// The axes that a CubicFamily accepts. With `any`, its kernels carry a search, which costs a GPU about a tenth.
enum class Spacing { even, any };

/// Piecewise cubic curves on one axis, through given values with given derivatives. Beyond an end that extrapolates, a
/// curve follows its tangent. It is a handle, like a Table.
template <class T, Spacing Knots = Spacing::even>
class CubicFamily {
 public:
  /// A located point. It serves every curve of every family on the same axis.
  struct Point {
    int record;
    T weight;
    T slope;  ///< The derivative of the weight by the coordinate.
  };

  /// Holds nothing until another family is assigned to it.
  CubicFamily() = default;

  /// `values` and `derivatives` are Views of (curve, knot) or, in C order, std::vectors. All must be finite. Fences.
  template <class Values = std::vector<T>, class Derivatives = std::vector<T>>
  CubicFamily(const std::string& label, const Axis<T>& axis, const Values& values, const Derivatives& derivatives)
      : axis_(axis) {
    create(label, detail::HostValues<T>(values), detail::HostValues<T>(derivatives));
  }

  PERCH_INLINE Point locate(T x) const {
#ifndef PERCH_GPU_PASS
    const detail::AxisAccess<T> axis{axis_};
    Location<T> at;
    if (PERCH_LIKELY(axis.is_between_even_knots(x, at))) return {at.index, at.weight, axis.per_step()};
#endif
    return Knots == Spacing::even ? locate_on_even_axis(x) : locate(axis_.locate(x));
  }

  PERCH_INLINE Point locate(const Location<T>& at) const {
    const T slope = detail::AxisAccess<T>{axis_}.weight_slope(at);
    const int last = axis_.size() - 1;
    const bool clamped = slope == 0;
    if (at.weight >= 1 && at.index + 1 == last)
      return {last + (clamped ? detail::last_constant : detail::last_tangent), at.weight - 1, slope};
    if (at.index == 0 && (at.weight < 0 || (at.weight == 0 && clamped)))
      return {last + (clamped ? detail::first_constant : detail::first_tangent), at.weight, slope};
    return {at.index, at.weight, slope};
  }

  PERCH_INLINE ValueAndDerivative<T> operator()(int curve, T x) const { return (*this)(curve, locate(x)); }
  PERCH_INLINE ValueAndDerivative<T> operator()(int curve, const Location<T>& at) const {
    return (*this)(curve, locate(at));
  }

  PERCH_INLINE ValueAndDerivative<T> operator()(int curve, const Point& at) const {
    detail::check_index(curve, curves_);
    detail::check_index(at.record, records_);
    const std::size_t record = static_cast<unsigned>(curve * records_ + at.record);
    const T* values = static_cast<const T*>(link_.values());
    const bool packed = link_.layout() == ValueLayout::packed;
    const T t = at.weight;
    if (packed_form == detail::CubicForm::whole && PERCH_LIKELY(packed)) {
      const T* c = values + 8 * record;
      return {((c[3] * t + c[2]) * t + c[1]) * t + c[0], (c[6] * t + c[5]) * t + c[4]};
    }
    // The layouts share their loads: on a GPU, a branch would keep the loads of several calls from overlapping.
    const T* first = values + 2 * record;
    const T* second = first + 2 * std::size_t{packed ? plane_ : 1};
    const T c0 = detail::element<0, 2>(first);
    const T c1 = detail::element<1, 2>(first);
    T c2 = detail::element<0, 2>(second);
    T c3 = detail::element<1, 2>(second);
    if (!packed && at.record < records_ - detail::end_records) {
      const T rise = c2 - c0;
      c3 = c3 + c1 - 2 * rise;
      c2 = rise - c1 - c3;
    }
    // Horner's rule, for the cubic and its derivative together.
    const T p = c3 * t + c2;
    const T q = p * t + c1;
    return {q * t + c0, ((c3 * t + p) * t + q) * at.slope};
  }

  /// The number of curves.
  PERCH_INLINE int size() const { return curves_; }
  PERCH_INLINE const Axis<T>& axis() const { return axis_; }

 private:
  /// A CPU is limited by arithmetic, and a GPU by the bytes that it loads.
  static constexpr detail::CubicForm packed_form =
      detail::is_host<Kokkos::DefaultExecutionSpace> ? detail::CubicForm::whole : detail::CubicForm::planes;

  /// It has no branch, across which a GPU could not overlap a kernel's loads. A point within rounding before a knot
  /// takes the cubic after it, which has the same value and derivative there.
  PERCH_RARE Point locate_on_even_axis(T x) const {
    const detail::AxisAccess<T> axis{axis_};
    T weight;
    int record = axis.even_knot_before(x, weight);
    record = x < least_ ? record_below_ : record;
    record = x > greatest_ ? record_above_ : record;
    const bool is_constant = record >= records_ - detail::end_records + detail::last_constant;
    return {record, is_constant | (x == axis.last()) ? 0 : weight, axis.per_step()};
  }

  PERCH_ONCE void create(const std::string& label, const detail::StridedValues<T>& values,
                         const detail::StridedValues<T>& derivatives) {
    const detail::AxisAccess<T> axis{axis_};
    const int knots = axis_.size();
    std::vector<T> widths(detail::max(knots, 0), axis.step());
    for (int i = 0; i < knots && !axis.is_even(); ++i) {
      const int interval = detail::min(i, knots - 2);
      widths[i] = axis_.knot(interval + 1) - axis_.knot(interval);
    }
    const std::vector<T> nodes = detail::cubic_nodes(detail::owner_text("family", label), knots, values, derivatives);
    curves_ = static_cast<int>(nodes.size() / 2 / knots);
    if (Knots == Spacing::even && (knots == 1 || !axis.is_even())) {
      throw Error(detail::owner_text("family", label) +
                  " has an axis whose knots are uneven, too close for its precision, or only one; make its type "
                  "perch::CubicFamily<T, perch::Spacing::any>");
    }
    records_ = knots - 1 + detail::end_records;
    least_ = axis_.knot(0);
    greatest_ = axis_.knot(knots - 1);
    record_below_ = knots - 1 + (axis.clamps_start() ? detail::first_constant : detail::first_tangent);
    record_above_ = knots - 1 + (axis.clamps_end() ? detail::last_constant : detail::last_tangent);
    if (greatest_ < least_) {
      std::swap(least_, greatest_);
      std::swap(record_below_, record_above_);
    }
    plane_ = curves_ * records_;

    // On an uneven axis, a knot's c1 differs between its two intervals, so they cannot share it.
    const std::int64_t knots_bytes = 2 * sizeof(T) * plane_;
    const std::int64_t packed_bytes = knots_bytes * (packed_form == detail::CubicForm::whole ? 4 : 2);
    auto state =
        std::make_unique<detail::ValueState>(label, axis.is_even() ? ValueLayout::interleaved : ValueLayout::packed,
                                             axis.is_even() ? knots_bytes : packed_bytes);
    detail::write_cubics(axis.is_even() ? detail::CubicForm::knots : packed_form, widths, nodes,
                         state->template first_layout<T>());
    if (axis.is_even()) {
      state->offer(ValueLayout::packed, packed_bytes, detail::FunctionParameters::packed_cubics_bytes,
                   [widths, nodes](const void* /*knots*/, void* packed) {
                     detail::write_cubics(packed_form, widths, nodes, static_cast<T*>(packed));
                   });
    }
    link_.adopt(state.release());
  }

  detail::TableLink link_;
  int curves_ = 0;
  int records_ = 0;     ///< For each curve.
  unsigned plane_ = 0;  ///< For all curves.
  int record_below_ = 0;
  int record_above_ = 0;
  T least_ = 0;
  T greatest_ = 0;
  Axis<T> axis_;
};

}  // namespace perch
