#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "arrays/convert.hpp"
#include "arrays/open.hpp"
#include "model/error.hpp"
#include "support.hpp"

namespace perch::app {

using test::TempDir;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline std::vector<double> doubles_of(const ArrayPtr& array) {
  return read_all<double>(*convert(array, DType::float64));
}

template <class Action>
std::string refusal_of(const Action& action) {
  return test::message_of<InputError>(action);
}

/// A file to write and open, with the keys of a deck. Messages name it without its folder.
class Sample {
 public:
  Sample(const std::string& file, const std::string& content) : spec_{dir_.write(file, content)} {}

  Sample& dtype(std::optional<DType> value) { return set(spec_.dtype, value); }
  Sample& shape(const std::optional<Shape>& value) { return set(spec_.shape, value); }
  Sample& format(FileFormat value) { return set(spec_.format, value); }
  Sample& skip(int value) { return set(spec_.skip, value); }
  Sample& columns(const std::vector<Column>& value) { return set(spec_.columns, value); }
  Sample& name(const std::string& value) { return set(spec_.name, value); }
  Sample& rows(int value) { return set(spec_.rows, value); }
  Sample& comments(bool value) { return set(spec_.comments, value); }
  Sample& transpose(bool value) { return set(spec_.transpose, value); }
  Sample& palette(Palette value) { return set(spec_.palette, value); }
  Sample& as_bytes() { return set(spec_.as_bytes, true); }

  ArrayPtr array() const { return open_array(spec_); }
  std::vector<double> values() const { return doubles_of(array()); }
  std::string description() const { return without_folder(reading_text(open_file(spec_))); }
  std::string refusal() const {
    return without_folder(refusal_of([&] { array(); }));
  }
  FileTraits traits() const { return open_file(spec_).traits; }

 private:
  template <class Key, class Value>
  Sample& set(Key& key, const Value& value) {
    key = value;
    return *this;
  }

  std::string without_folder(const std::string& text) const {
    return text.substr(std::min(text.size(), dir_.path().string().size() + 1));
  }

  TempDir dir_;
  FileSpec spec_;
};

using TextPairs = std::vector<std::pair<std::string, std::string>>;

}  // namespace perch::app
