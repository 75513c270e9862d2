#include "deck/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include <perch/engine/names.hpp>

#include "deck/limits.hpp"

namespace perch::app {
namespace {

/// Builds nodes from the parser's events. yaml-cpp's own tree has no limits, merge keys or check for duplicate keys.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(DeckSource source) : source_(std::make_shared<const DeckSource>(std::move(source))) {
    root_ = std::make_shared<const Node>(start(YAML::Mark(), Node::Kind::null));
  }

  NodePtr root() const { return root_; }
  const Node* innermost() const { return open_.empty() ? nullptr : &open_.back().node; }

  Node start(const YAML::Mark& mark, Node::Kind kind) const {
    Node node;
    node.kind = kind;
    node.source = source_;
    node.line = source_->is_file ? mark.line + 1 : 0;
    node.column = mark.column + 1;
    return node;
  }

  InputError error(const YAML::Mark& mark, const std::string& cause) const {
    return start(mark, Node::Kind::null).error("", cause);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // After a stray comma, yaml-cpp produces empty documents endlessly.
    if (++documents_ > 2) throw error(mark, "unexpected text after the end of the deck");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ == 1) finish(start(mark, Node::Kind::null), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (value.size() > deck_limits::text_bytes) {
      throw error(mark, fmt::format("a value has {} bytes; the limit is {}", value.size(), deck_limits::text_bytes));
    }
    Node node = start(mark, Node::Kind::scalar);
    node.text = value;
    node.quoted = tag == "!" || tag == string_tag;
    if (!node.quoted) refuse_tag(mark, tag);
    finish(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw error(mark, "an alias cannot be used inside its own anchor");
    expanded_bytes_ += found->second->bytes;
    if (expanded_bytes_ > deck_limits::expanded_bytes) {
      throw error(mark, fmt::format("aliases expand past the limit of {} MiB", deck_limits::expanded_bytes >> 20));
    }
    if (open_.size() + found->second->depth > deck_limits::nesting) throw too_deep(mark);
    attach(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    refuse_tag(mark, tag);
    open(mark, Node::Kind::list, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    refuse_tag(mark, tag);
    open(mark, Node::Kind::map, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  /// A list or map still being parsed. Until a map ends, its keys and values alternate in `items`.
  struct Open {
    Node node;
    YAML::anchor_t anchor;
  };

  static constexpr std::string_view string_tag = "tag:yaml.org,2002:str";

  /// An untagged node has the tag "?", or an empty tag if it is a one-pair map inside a list.
  void refuse_tag(const YAML::Mark& mark, const std::string& tag) const {
    if (tag.empty() || tag == "?" || tag == "!") return;
    throw error(mark, fmt::format("a deck takes no YAML tag but !!str on text, and this is {}; remove it, or put "
                                  "text that starts with ! in quotation marks",
                                  tag));
  }

  InputError too_deep(const YAML::Mark& mark) const {
    return error(mark, fmt::format("lists and maps nest past the limit of {} levels", deck_limits::nesting));
  }

  void open(const YAML::Mark& mark, Node::Kind kind, YAML::anchor_t anchor) {
    if (open_.size() == deck_limits::nesting) throw too_deep(mark);
    open_.push_back({start(mark, kind), anchor});
    open_.back().node.depth = 1;
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    if (last.node.is(Node::Kind::map)) pair_up(last.node);
    finish(std::move(last.node), last.anchor);
  }

  void finish(Node node, YAML::anchor_t anchor) {
    node.bytes += node.text.size() + 2;
    node.anchored = anchor != YAML::NullAnchor;
    const auto shared = std::make_shared<const Node>(std::move(node));
    if (shared->anchored) anchors_[anchor] = shared;
    attach(shared);
  }

  void attach(const NodePtr& node) {
    if (documents_ > 1) {
      throw node->error("", source_->is_file
                                ? "a deck is one YAML document; list several cases under \"cases\""
                                : "expected one value; a path that starts with a {placeholder} needs quotation marks");
    }
    if (open_.empty()) {
      root_ = node;
      return;
    }
    Node& parent = open_.back().node;
    parent.items.push_back(node);
    parent.bytes += node->bytes;
    parent.depth = std::max(parent.depth, node->depth + 1);
  }

  static void add_entry(Node& map, const Node::Entry& entry) {
    if (map.entries.size() == deck_limits::keys_per_map) {
      throw entry.key->error("", fmt::format("a map has more than the limit of {} keys", deck_limits::keys_per_map));
    }
    map.entries.push_back(entry);
  }

  /// A map's own keys win over merged ones, and earlier merged ones over later.
  static void merge(Node& map, const Node& other) {
    if (!other.is(Node::Kind::map)) throw other.error("<<", "expected a map to merge, found " + describe(other));
    for (const auto& entry : other.entries) {
      if (map.find(entry.key->text) == nullptr) add_entry(map, entry);
    }
  }

  static void pair_up(Node& map) {
    const std::vector<NodePtr> items = std::exchange(map.items, {});
    std::vector<NodePtr> merged;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      const Node& key = *items[i];
      const NodePtr& value = items[i + 1];
      if (!key.is(Node::Kind::scalar)) throw key.error("", "expected a key, found " + describe(key));
      if (key.text == "<<" && !key.quoted) {
        if (!value->is(Node::Kind::list)) merged.push_back(value);
        merged.insert(merged.end(), value->items.begin(), value->items.end());
        continue;
      }
      for (const auto& earlier : map.entries) {
        if (!engine::same_name(earlier.key->text, key.text)) continue;
        throw key.error(key.text, "duplicate key; it is also at " + to_string(earlier.key->where()));
      }
      // yaml-cpp puts a missing value at whatever follows it, often on the next line.
      const bool missing = value->is(Node::Kind::null);
      add_entry(map, {items[i], missing ? std::make_shared<const Node>(node_at(key, Node::Kind::null)) : value});
    }
    for (const auto& other : merged) merge(map, *other);
  }

  std::shared_ptr<const DeckSource> source_;
  NodePtr root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, NodePtr> anchors_;
  std::size_t expanded_bytes_ = 0;
  int documents_ = 0;
};

bool has_utf16_mark(std::string_view text) {
  return text.substr(0, 2) == "\xFF\xFE" || text.substr(0, 2) == "\xFE\xFF";
}

/// A carriage return alone ends a line in YAML, as it did on classic Mac OS, but yaml-cpp needs a line feed.
void replace_lone_returns(std::string& text) {
  const bool wide = has_utf16_mark(text);
  const auto spelt = [&](char letter) {
    return !wide ? std::string{letter} : text[0] == '\xFF' ? std::string{letter, '\0'} : std::string{'\0', letter};
  };
  const std::string carriage_return = spelt('\r');
  const std::string line_feed = spelt('\n');
  const std::size_t width = line_feed.size();
  for (std::size_t at = 0; at + width <= text.size(); at += width) {
    if (text.compare(at, width, carriage_return) == 0 && text.compare(at + width, width, line_feed) != 0)
      text.replace(at, width, line_feed);
  }
}

/// Editors leave tabs on blank lines and before comments. YAML allows them there, but yaml-cpp does not.
void replace_harmless_tabs(std::string& text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t first = std::min(text.find_first_not_of(" \t", start), text.size());
    const bool harmless = first == text.size() || text[first] == '\r' || text[first] == '\n' || text[first] == '#';
    if (harmless) text.replace(start, first - start, first - start, ' ');
    start = std::min(text.find('\n', first), text.size()) + 1;
  }
}

/// Web pages and word processors put a no-break space where YAML needs a plain one, and no editor shows it.
void refuse_no_break_spaces(const TreeBuilder& builder, const std::string& text) {
  std::istringstream lines(text);
  YAML::Mark mark;
  for (std::string line; std::getline(lines, line); ++mark.line) {
    char quote = '\0';
    char before = ':';  // The previous character other than a space.
    for (std::size_t at = 0; at < line.size() && (quote != '\0' || line[at] != '#'); ++at) {
      const bool follows_syntax = std::string_view(":,-[{").find(before) != std::string_view::npos;
      if (quote == '\0' && line.compare(at, 2, "\xC2\xA0") == 0 && follows_syntax) {
        mark.column = static_cast<int>(at);
        throw builder.error(mark, "this is a no-break space (U+00A0); YAML needs a plain one");
      }
      if (quote == '\0' ? follows_syntax && (line[at] == '"' || line[at] == '\'') : line[at] == quote)
        quote = quote == '\0' ? line[at] : '\0';
      if (line[at] != ' ') before = line[at];
    }
  }
}

/// yaml-cpp's own messages seldom name the commonest causes.
InputError syntax_error(const TreeBuilder& builder, const std::string& text, const YAML::Exception& error) {
  YAML::Mark mark = error.mark;
  std::istringstream lines(text);
  std::string line;
  for (int i = 0; i <= mark.line; ++i) std::getline(lines, line);
  if (const auto tab = line.find('\t'); tab < line.find_first_not_of(" \t")) {
    mark.column = static_cast<int>(tab);
    return builder.error(mark, "this line is indented with a tab; YAML needs spaces");
  }
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return builder.error(mark, "a quotation mark is never closed");
  const bool unended = error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW || error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW;
  if (const Node* bracket = builder.innermost(); unended && bracket != nullptr) {
    return bracket->error("",
                          "not valid YAML: this bracket is never closed, or a comma or quotation marks are missing");
  }
  const auto brace = line.find('{');
  const bool placeholder = brace != std::string::npos && line.find("}.", brace) != std::string::npos;
  return builder.error(mark, "not valid YAML: " + error.msg +
                                 (placeholder ? "; a path with a {placeholder} needs quotation marks here" : ""));
}

}  // namespace

NodePtr parse_yaml(std::string text, const DeckSource& source) {
  TreeBuilder builder(source);
  replace_lone_returns(text);
  if (!has_utf16_mark(text)) {
    if (text.find('\0') != std::string::npos) throw InputError(source.name + ": not a text file, so not a deck");
    // yaml-cpp misses an unclosed quotation mark if a line break ends the text.
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
    replace_harmless_tabs(text);
    refuse_no_break_spaces(builder, text);
  }
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw syntax_error(builder, text, error);
  }
  return builder.root();
}

NodePtr read_yaml(const std::filesystem::path& path) {
  // Reading one extra byte detects a deck that is too long, even from a pipe.
  std::string text(deck_limits::file_bytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file) file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw InputError(fmt::format("{}: cannot read the deck: {}", path.string(), std::strerror(errno)));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > deck_limits::file_bytes) {
    throw InputError(fmt::format("{}: the deck is larger than the limit of {} KiB; keep large arrays in files",
                                 path.string(), deck_limits::file_bytes >> 10));
  }
  return parse_yaml(std::move(text), {path.string(), path.parent_path()});
}

}  // namespace perch::app
