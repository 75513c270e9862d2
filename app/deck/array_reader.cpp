#include "deck/array_reader.hpp"

#include <fmt/format.h>

#include "arrays/convert.hpp"
#include "arrays/generate.hpp"
#include "arrays/open.hpp"
#include "deck/paths.hpp"

namespace perch::app {
namespace {

/// Calls `make`, and prefixes any InputError with the deck's file, line and key.
template <class Make>
auto with_place(const Node& place, const std::string& key, const Make& make) {
  try {
    return make();
  } catch (const InputError& error) {
    throw place.error(key, error.what());
  }
}

/// The shape of a nested list, judging by the first element at each level.
Shape nested_shape(const Node& list) {
  Shape shape;
  for (const Node* level = &list; level->is(Node::Kind::list); level = level->items.front().get()) {
    shape.push_back(static_cast<std::int64_t>(level->items.size()));
    if (level->items.empty()) break;
  }
  return shape;
}

void collect_numbers(const DeckValue& value, const Node& node, const Shape& shape, std::size_t level,
                     std::vector<std::string>& numbers) {
  if (level == shape.size()) {
    numbers.push_back(value.number(node).plain_text());
    return;
  }
  if (!node.is(Node::Kind::list) || static_cast<std::int64_t>(node.items.size()) != shape[level]) {
    const std::string found = node.is(Node::Kind::list) ? std::to_string(node.items.size()) : describe(node);
    throw node.error(value.key(), fmt::format("expected a row of {} like the first, found {}", shape[level], found));
  }
  for (const auto& item : node.items) collect_numbers(value, *item, shape, level + 1, numbers);
}

void set_generator_option(GeneratorSpec& spec, const DeckValue& option) {
  const std::string& name = option.spec().name;
  if (name == "low") spec.low = option.real();
  if (name == "high") spec.high = option.real();
  if (name == "distinct") spec.distinct = option.integer();
  if (name == "stride") spec.stride = option.integer();
  if (name == "exponent") spec.exponent = option.real();
  if (name == "seed") spec.seed = static_cast<std::uint64_t>(option.integer());
}

std::vector<Column> columns_of(const DeckValue& value) {
  static const Key number{"", KeyKind::integer, ""};
  const auto column = [&](const Node& node) -> Column {
    if (!node.is(Node::Kind::scalar) || node.text.empty()) throw DeckValue(value.spec(), node, value.key()).mismatch();
    if (node.quoted || !parse_deck_number(node.text)) return node.text;
    return DeckValue(number, node, value.key()).integer();
  };
  if (value.node().items.empty()) return {column(value.node())};
  std::vector<Column> columns;
  columns.reserve(value.node().items.size());
  for (const auto& item : value.node().items) columns.push_back(column(*item));
  return columns;
}

bool is_file_option(const std::string& name) {
  return name == "format" || name == "skip" || name == "rows" || name == "comments" || name == "columns" ||
         name == "name" || name == "palette" || name == "transpose";
}

void set_file_option(FileSpec& spec, const DeckValue& option) {
  const std::string& name = option.spec().name;
  if (name == "format") spec.format = static_cast<FileFormat>(option.choice_index());
  if (name == "skip") spec.skip = static_cast<int>(option.integer());
  if (name == "columns") spec.columns = columns_of(option);
  if (name == "name") spec.name = option.text();
  if (name == "rows") spec.rows = static_cast<int>(option.integer());
  if (name == "comments") spec.comments = option.choice() == "true";
  if (name == "transpose") spec.transpose = option.choice() == "true";
  if (name == "palette") spec.palette = static_cast<Palette>(option.choice_index());
}

DType default_dtype(const Key& key, Pattern pattern) {
  if (key.kind == KeyKind::bytes) return DType::uint8;
  return pattern == Pattern::random ? key.random_dtype : DType::uint32;
}

}  // namespace

std::string array_source_key(const Key& key, const Node& node) {
  if (!node.is(Node::Kind::scalar)) return "values";
  // A quoted number is ambiguous: YAML writers quote numbers such as 1e-3, but a file's name may be a number.
  std::error_code unknown;
  const bool is_path = !parse_deck_number(node.text) ||
                       (node.quoted && (key.kind == KeyKind::bytes ||
                                        std::filesystem::exists(node.source->folder / node.text, unknown)));
  return is_path ? "file" : "values";
}

void ArrayReader::forbid_output_of(const Case& deck_case) {
  if (!deck_case.output.empty()) outputs_.emplace(resolved_path(deck_case.output), deck_case.name);
}

Setting ArrayReader::read(const DeckValue& value, const Case& deck_case) {
  const Node& node = value.node();
  if (node.is(Node::Kind::null)) throw value.mismatch();
  if (!node.is(Node::Kind::map)) {
    if (array_source_key(value.spec(), node) == "file") return read_file(value, value, {}, {}, deck_case);
    return {read_inline(value, node, {}), node.where()};
  }

  Form form;
  std::vector<DeckValue> sources;
  std::vector<DeckValue> file_options;
  std::vector<DeckValue> generator_options;
  for (const DeckValue& member : value.members()) {
    const std::string& name = member.spec().name;
    if (name == "dtype") {
      form.dtype = dtypes.at(member.choice_index()).dtype;
    } else if (name == "shape") {
      form.shape = member.shape();
    } else if (is_file_option(name)) {
      file_options.push_back(member);
    } else {
      (name == "file" || name == "values" || name == "generate" ? sources : generator_options).push_back(member);
    }
  }
  if (sources.size() != 1) {
    throw value.error(std::string("an array takes exactly one of file, values and generate") +
                      (sources.empty() ? "; for random data, add generate: random" : ""));
  }
  const DeckValue& source = sources.front();
  if (source.spec().name != "file" && !file_options.empty()) {
    throw file_options.front().error("only an array from a file takes this key");
  }
  if (source.spec().name != "generate") {
    if (!generator_options.empty()) throw generator_options.front().error("only a generated array takes this key");
    if (source.spec().name == "file") return read_file(value, source, form, file_options, deck_case);
    return {read_inline(value, source.node(), form), node.where()};
  }

  GeneratorSpec spec;
  spec.pattern = static_cast<Pattern>(source.choice_index());
  if (!form.shape) throw value.error("a generated array needs a shape");
  spec.shape = *form.shape;
  spec.dtype = form.dtype.value_or(default_dtype(value.spec(), spec.pattern));
  spec.seed = seed_for_key(deck_case.seed, value.key());
  for (const DeckValue& option : generator_options) set_generator_option(spec, option);
  return {with_place(node, value.key(), [&] { return generate(spec); }), node.where()};
}

Setting ArrayReader::read_file(const DeckValue& value, const DeckValue& file, const Form& form,
                               const std::vector<DeckValue>& options, const Case& deck_case) {
  FileSpec spec{file.path(), form.dtype, form.shape};
  if (const auto writer = outputs_.empty() ? outputs_.end() : outputs_.find(resolved_path(spec.path));
      writer != outputs_.end()) {
    throw file.node().error(
        value.key(), fmt::format("{} is the `output` of \"{}\", but a deck's inputs are read before any case runs; "
                                 "run the cases as two decks, or put this one first for the old file",
                                 spec.path.string(), writer->second));
  }
  spec.default_palette = deck_case.workload->palette(deck_case, value.key());
  spec.as_bytes = value.spec().kind == KeyKind::bytes;
  for (const DeckValue& option : options) {
    expansion_.add(option.node().bytes, option.node());
    set_file_option(spec, option);
  }
  Reading& reading = files_[spec];
  if (!reading.array) reading = with_place(file.node(), value.key(), [&] { return open_file(spec); });
  return {reading.array, value.node().where(), reading_text(reading), reading.traits};
}

ArrayPtr ArrayReader::read_inline(const DeckValue& value, const Node& list, const Form& form) {
  const bool of_bytes = value.spec().kind == KeyKind::bytes && !form.dtype;
  const std::optional<DType> dtype = of_bytes ? DType::uint8 : form.dtype;
  ArrayPtr& array = lists_[{&list, dtype, form.shape}];
  if (array) return array;
  expansion_.add(list.bytes, list);
  const Shape shape = nested_shape(list);
  std::vector<std::string> numbers;
  collect_numbers(value, list, shape, 0, numbers);
  array = with_place(list, value.key(), [&] {
    ArrayPtr as_written = array_from_tokens(numbers, shape, dtype,
                                            of_bytes ? "the inline list (bytes, without a dtype)" : "the inline list");
    return form.shape ? reshape(as_written, *form.shape) : as_written;
  });
  return array;
}

}  // namespace perch::app
