#include "workloads/interpolate/colours.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "arrays/file_spec.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t largest_cube = 256;

/// An image as RGB or RGBA. Grey is repeated, and a transparent colour becomes alpha.
class AsColour : public Array {
 public:
  AsColour(ArrayPtr image, FileTraits file)
      : Array(DType::uint16,
              {image->shape()[0], image->shape()[1], file.has_alpha() || !file.transparent.empty() ? 4 : 3},
              image->origin()),
        image_(convert(std::move(image), DType::uint16)),
        file_(std::move(file)) {}

  void read(Span elements, void* out) const override {
    const std::int64_t channels = shape().back();
    const std::int64_t first = elements.first / channels;
    std::vector<std::uint16_t> samples(((elements.end() + channels - 1) / channels - first) * file_.channels);
    image_->read({first * file_.channels, static_cast<std::int64_t>(samples.size())}, samples.data());
    for (std::int64_t i = elements.first; i < elements.end(); ++i) {
      const std::uint16_t* pixel = &samples[(i / channels - first) * file_.channels];
      std::uint16_t& sample = static_cast<std::uint16_t*>(out)[i - elements.first];
      if (i % channels < 3) {
        sample = pixel[file_.channels < 3 ? 0 : i % channels];
      } else if (file_.has_alpha()) {
        sample = pixel[file_.channels - 1];
      } else {
        sample = std::equal(file_.transparent.begin(), file_.transparent.end(), pixel) ? 0 : file_.white;
      }
    }
  }

 private:
  ArrayPtr image_;
  FileTraits file_;
};

/// The knots along an edge of the cube in a Hald image. One of level L is L^3 pixels square, and has L^2.
std::int64_t hald_size(const Operand& values) {
  const Shape& shape = values.shape();
  const std::int64_t level = shape.size() < 2 ? 0 : std::llround(std::cbrt(shape[0]));
  if (level < 2 || shape[0] != level * level * level || shape[1] != shape[0]) {
    throw values.error(values.description() +
                       ", but a Hald image is a square whose side is a cube, such as 512 for level 8. To interpolate "
                       "between the pixels of an image, give `grid`");
  }
  return level * level;
}

/// Sets the options' method and size, and returns the columns of the table.
std::int64_t read_form(const Case& deck_case, const Operand& values, GradeOptions& options) {
  const Shape& shape = values.shape();
  const FileTraits& file = values.traits();
  const bool is_cube = file.channels > 0 || file.cube_size > 0;
  const std::int64_t columns = file.channels > 0 ? file.channels : static_cast<std::int64_t>(file.domains.size());
  const std::int64_t size = file.channels > 0 ? hald_size(values) : is_cube ? file.cube_size : values.size() / columns;
  const Shape stored = file.cube_size > 0 ? Shape{size, size, size, 3}
                       : columns == 1     ? Shape{size}
                                          : Shape{size, columns};
  if (file.channels == 0 && (columns == 2 || columns > 3 || size < 2 || shape != stored)) {
    throw values.error(values.description() +
                       ", but a colour table needs at least two rows, of one value or of red, green and blue, and no "
                       "`shape` or `transpose`");
  }
  if (is_cube && size > largest_cube)
    throw values.error(fmt::format("is a cube with {} knots on an edge; the limit is {}", size, largest_cube));
  const auto method = deck_case.value_or<std::string>("method", is_cube ? "tetrahedral" : "linear");
  if (!is_cube && method != "linear")
    throw deck_case.error("method",
                          values.array()->origin() + " has a curve for each channel, which can only be linear");
  options.method = !is_cube             ? ColourMethod::curves
                   : method == "linear" ? ColourMethod::linear
                                        : ColourMethod::tetrahedral;
  options.size = static_cast<int>(size);
  return columns;
}

void read_nodes(const Operand& values, std::int64_t columns, ColourInputs& inputs) {
  const std::vector<float> rows = read_all<float>(*values.as(DType::float32).array());
  const auto white = static_cast<float>(values.traits().channels > 0 ? values.traits().white : 1);
  const std::int64_t count = values.size() / columns;
  const std::int64_t size = inputs.options.size;
  inputs.nodes.resize(4 * count);
  for (std::int64_t node = 0; node < count; ++node) {
    for (int c = 0; c < 3; ++c) {
      const std::int64_t element = node * columns + (columns < 3 ? 0 : c);
      const float value = inputs.nodes[4 * node + c] = rows[element] / white;
      if (!(std::abs(value) < 1e30F))
        throw values.error_at(element, fmt::format("{}", rows[element]), "a colour must be finite, and below 1e30");
      for (std::int64_t stride = 1; stride <= node; stride *= size) {
        if (node / stride % size > 0)
          inputs.steepest = std::max(inputs.steepest, std::abs(value - inputs.nodes[4 * (node - stride) + c]));
      }
    }
  }
}

/// The sample that stands for white.
double white_of(const Operand& pixels) {
  if (pixels.traits().channels > 0 && pixels.traits().white == 0)
    throw pixels.error("a palette's indices are no colours; leave `palette` out");
  if (pixels.traits().white > 0) return pixels.traits().white;
  if (info(pixels.dtype()).kind == 'f') return 1;
  if (pixels.dtype() == DType::uint8) return 255;
  if (pixels.dtype() == DType::uint16) return 65535;
  throw pixels.error(
      pixels.description() +
      ", which does not tell what white is; give it the dtype uint8 or uint16, or float32 if white is 1");
}

}  // namespace

bool is_colour_table(const Case& deck_case, const Operand& values) {
  return !values.traits().domains.empty() || (values.traits().channels > 0 && deck_case.settings.count("grid") == 0);
}

ColourInputs colour_inputs(const Case& deck_case, const Operand& values) {
  for (const char* key : {"grid", "log_axes", "log_values"}) {
    if (deck_case.settings.count(key) != 0)
      throw deck_case.error(key, values.array()->origin() + " is a colour table, which does not take this key");
  }
  if (deck_case.value_or<std::string>("outside", "clamp") != "clamp")
    throw deck_case.error("outside", "a colour table always clamps samples to its domain");
  white_of(values.traits().channels > 0 ? values : values.as(DType::float32));

  const Operand given = given_or_random(deck_case, "points", DType::uint8, {2048, 2048, 3}, {});
  const double white = white_of(given);
  const int channels = given.traits().channels;
  const bool is_image = channels > 0 && given.shape().size() == (channels == 1 ? 2U : 3U) &&
                        (channels == 1 || given.shape().back() == channels);
  Operand pixels = given;
  if (is_image && (channels < 3 || !given.traits().transparent.empty()))
    pixels = {deck_case, "points", std::make_shared<AsColour>(given.array(), given.traits())};
  if (pixels.shape().empty() || pixels.shape().back() < 3 || pixels.shape().back() > 4)
    throw pixels.error(pixels.description() + ", but a colour table needs an image, or a last axis of RGB or RGBA");
  const bool to_png = has_ending(deck_case.output, {".png"});
  if (to_png && white == 1 && channels == 0)
    throw pixels.error(pixels.description() + ", which has no depth for a PNG; write a .npy file");
  if (to_png && pixels.shape().size() != 3)
    throw pixels.error(pixels.description() + ", which has no rows and columns for a PNG; write a .npy file");
  const bool keeps_depth = to_png || (deck_case.output.empty() && info(pixels.dtype()).kind != 'f');
  pixels = pixels.as(!keeps_depth ? DType::float32 : white > 255 ? DType::uint16 : DType::uint8);

  ColourInputs inputs{{}, {}, 0, pixels};
  read_nodes(values, read_form(deck_case, values, inputs.options), inputs);
  const std::vector<Domain>& domains = values.traits().domains;
  for (std::size_t c = 0; c < 3; ++c) {
    const Domain domain = domains.empty() ? Domain{} : domains[c % domains.size()];
    inputs.options.first[c] = domain.low * white;
    inputs.options.last[c] = domain.high * white;
    if (!std::isnormal(static_cast<float>(inputs.options.size / (white * (domain.high - domain.low)))) ||
        !std::isfinite(static_cast<float>(inputs.options.first[c])))
      throw values.error(
          fmt::format("its domain from {} to {} is beyond what float can hold", domain.low, domain.high));
  }
  inputs.options.alpha_scale = static_cast<float>((!keeps_depth ? 1 : white > 255 ? 65535 : 255) / white);
  return inputs;
}

}  // namespace perch::app
