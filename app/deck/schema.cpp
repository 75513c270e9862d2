#include "deck/schema.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "deck/keys.hpp"

namespace perch::app {
namespace {

using Schema = nlohmann::ordered_json;

Schema reference_to(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Schema any_of_schemas(const std::vector<Schema>& alternatives) { return {{"anyOf", alternatives}}; }
Schema list_schema(const Schema& item) { return {{"type", "array"}, {"items", item}}; }

Schema number_schema(const Key& key) {
  Schema plain{{"type", key.kind == KeyKind::integer ? "integer" : "number"}};
  if (key.has_min()) plain["minimum"] = key.min;
  if (key.has_max()) plain["maximum"] = key.max;
  return any_of_schemas({plain, reference_to("spelt_number")});
}

Schema choice_schema(const Key& key) {
  Schema names = Schema::array();
  for (const auto& choice : key.choices) {
    // YAML reads `width: 16` as a number, and `gradient: true` as a boolean.
    if (choice.find_first_not_of("0123456789") == std::string::npos) names.push_back(std::stoll(choice));
    if (choice == "true" || choice == "false") names.push_back(choice == "true");
    names.push_back(choice);
  }
  for (const auto& alias : key.aliases) names.push_back(alias.first);
  return {{"enum", names}};
}

Schema axis_schema(const Key& key) {
  const Schema name = choice_schema(key);
  return any_of_schemas({name, {{"enum", Schema::array({"all", "auto"})}}, list_schema(name)});
}

Schema column_schema() { return {{"type", Schema::array({"integer", "string"})}, {"minimum", 0}}; }

Schema value_schema(const Key& key) {
  switch (key.kind) {
    case KeyKind::integer:
    case KeyKind::real:
      return number_schema(key);
    case KeyKind::choice:
      return choice_schema(key);
    case KeyKind::axis:
      return axis_schema(key);
    case KeyKind::shape:
      return any_of_schemas({reference_to("number"), list_schema(reference_to("number"))});
    case KeyKind::columns:
      return any_of_schemas({column_schema(), list_schema(column_schema())});
    case KeyKind::numbers:
      return reference_to("numbers");
    case KeyKind::array:
    case KeyKind::bytes:
      return reference_to("array");
    case KeyKind::lists:
      return list_schema(list_schema(reference_to("number")));
    case KeyKind::grid:
      return any_of_schemas({reference_to("axis"), list_schema(reference_to("axis"))});
    case KeyKind::even_axis:
      return reference_to("even_axis");
    case KeyKind::measure:
      return reference_to("measure");
    case KeyKind::sweep:
      return reference_to("sweep");
    case KeyKind::cases:
      return list_schema(reference_to("case"));
    case KeyKind::text:
      break;
  }
  return {{"type", Schema::array({"string", "number"})}};
}

/// Keys of one name, from different workloads, become alternatives.
Schema properties_of(const Keys& keys) {
  Schema properties = Schema::object();
  for (const Key& key : keys) {
    Schema& property = properties[key.name];
    const std::string help = property.is_null() ? "" : property["description"].get<std::string>();
    if (help.find(key.help) == std::string::npos) {
      property["description"] = help + (help.empty() ? "" : "\n") + key.help;
    }
    Schema& alternatives = property["anyOf"];
    const Schema value = value_schema(key);
    for (const Schema& each : value.contains("anyOf") ? value["anyOf"] : Schema::array({value})) {
      if (std::count(alternatives.begin(), alternatives.end(), each) == 0) alternatives.push_back(each);
    }
  }
  return properties;
}

Schema map_schema(const Schema& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

/// Points to the definitions of the keys, so that the top level, a case and a sweep share them.
Schema references_to_keys(const Keys& keys) {
  Schema properties = Schema::object();
  for (const Key& key : keys) properties[key.name] = reference_to("case/properties/" + key.name);
  return properties;
}

}  // namespace

std::string deck_schema(const Workloads& workloads) {
  Keys keys = common_keys(workloads);
  for (const Workload* workload : workloads) {
    for (Key key : workload_keys(*workload)) {
      if (key.name != "placement") key.help = workload->name() + ": " + key.help;
      keys.push_back(std::move(key));
    }
  }
  const Schema dotted{{"^[a-z_]+\\.[a-z_.]+$", true}};

  Schema swept = references_to_keys(keys);
  swept.erase("name");
  for (Schema& property : swept) property = list_schema(property);
  Schema sweep = map_schema(swept);
  sweep["patternProperties"] = dotted;

  keys.push_back(sweep_key());
  Schema one_case = map_schema(properties_of(keys));
  one_case["patternProperties"] = dotted;

  Schema schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A Perch deck"}};
  schema.update(map_schema(references_to_keys(keys)));
  schema["properties"].update(properties_of({cases_key(), format_key()}));
  schema["patternProperties"] = dotted;
  schema["patternProperties"]["^x-"] = true;

  Schema& definitions = schema["definitions"];
  definitions["case"] = one_case;
  definitions["sweep"] = sweep;
  definitions["measure"] = map_schema(properties_of(nested_keys(KeyKind::measure)));
  definitions["array"] = any_of_schemas(
      {{{"type", "string"}}, reference_to("numbers"), map_schema(properties_of(nested_keys(KeyKind::array)))});
  definitions["axis"] = any_of_schemas({reference_to("array"), reference_to("even_axis")});
  definitions["even_axis"] = map_schema(properties_of(nested_keys(KeyKind::even_axis)));
  definitions["even_axis"]["required"] = Schema::array({"first", "last"});
  definitions["numbers"] = any_of_schemas({reference_to("number"), list_schema(reference_to("numbers"))});
  definitions["number"] = any_of_schemas({{{"type", "number"}}, reference_to("spelt_number")});
  definitions["spelt_number"] = {{"description", "A number such as 1e6, 1_000_000, 2^20, 64KiB or 0xff"},
                                 {"type", "string"},
                                 {"pattern", "^[-+]?\\.?[0-9]"}};
  return schema.dump(2) + "\n";
}

}  // namespace perch::app
