#include "deck/schema.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "deck/fields.hpp"

namespace perch::app {
namespace {

using Schema = nlohmann::ordered_json;

Schema reference_to(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Schema any_of_schemas(const std::vector<Schema>& alternatives) { return {{"anyOf", alternatives}}; }
Schema list_schema(const Schema& item) { return {{"type", "array"}, {"items", item}}; }

Schema number_schema(const Field& field) {
  Schema plain{{"type", field.form == Field::Form::integer ? "integer" : "number"}};
  if (field.has_min()) plain["minimum"] = field.min;
  if (field.has_max()) plain["maximum"] = field.max;
  return any_of_schemas({plain, reference_to("spelt_number")});
}

Schema choice_schema(const Field& field) {
  Schema names = Schema::array();
  for (const auto& choice : field.choices) {
    // YAML reads `width: 16` as a number, and `gradient: true` as a boolean.
    if (choice.find_first_not_of("0123456789") == std::string::npos) names.push_back(std::stoll(choice));
    if (choice == "true" || choice == "false") names.push_back(choice == "true");
    names.push_back(choice);
  }
  for (const auto& alias : field.aliases) names.push_back(alias.first);
  return {{"enum", names}};
}

Schema axis_schema(const Field& field) {
  const Schema name = choice_schema(field);
  return any_of_schemas({name, {{"enum", Schema::array({"all", "auto"})}}, list_schema(name)});
}

Schema column_schema() { return {{"type", Schema::array({"integer", "string"})}, {"minimum", 0}}; }

Schema value_schema(const Field& field) {
  switch (field.form) {
    case Field::Form::integer:
    case Field::Form::real:
      return number_schema(field);
    case Field::Form::choice:
      return choice_schema(field);
    case Field::Form::axis:
      return axis_schema(field);
    case Field::Form::shape:
      return any_of_schemas({reference_to("number"), list_schema(reference_to("number"))});
    case Field::Form::columns:
      return any_of_schemas({column_schema(), list_schema(column_schema())});
    case Field::Form::numbers:
      return reference_to("numbers");
    case Field::Form::array:
    case Field::Form::bytes:
      return reference_to("array");
    case Field::Form::lists:
      return list_schema(list_schema(reference_to("number")));
    case Field::Form::measure:
      return reference_to("measure");
    case Field::Form::sweep:
      return reference_to("sweep");
    case Field::Form::cases:
      return list_schema(reference_to("case"));
    case Field::Form::text:
      break;
  }
  return {{"type", Schema::array({"string", "number"})}};
}

/// Fields of one name, from different workloads, become alternatives.
Schema properties_of(const Fields& fields) {
  Schema properties = Schema::object();
  for (const Field& field : fields) {
    Schema& property = properties[field.name];
    const std::string help = property.is_null() ? "" : property["description"].get<std::string>();
    if (help.find(field.help) == std::string::npos) {
      property["description"] = help + (help.empty() ? "" : "\n") + field.help;
    }
    Schema& alternatives = property["anyOf"];
    const Schema value = value_schema(field);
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
Schema references_to_keys(const Fields& fields) {
  Schema properties = Schema::object();
  for (const Field& field : fields) properties[field.name] = reference_to("case/properties/" + field.name);
  return properties;
}

}  // namespace

std::string deck_schema(const Workloads& workloads) {
  Fields keys = common_fields(workloads);
  for (const Workload* workload : workloads) {
    for (Field field : workload_fields(*workload)) {
      if (field.name != "placement") field.help = workload->name() + ": " + field.help;
      keys.push_back(std::move(field));
    }
  }
  const Schema dotted{{"^[a-z_]+\\.[a-z_.]+$", true}};

  Schema swept = references_to_keys(keys);
  swept.erase("name");
  for (Schema& property : swept) property = list_schema(property);
  Schema sweep = map_schema(swept);
  sweep["patternProperties"] = dotted;

  keys.push_back(sweep_field());
  Schema one_case = map_schema(properties_of(keys));
  one_case["patternProperties"] = dotted;

  Schema schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A Perch deck"}};
  schema.update(map_schema(references_to_keys(keys)));
  schema["properties"].update(properties_of({cases_field(), format_field()}));
  schema["patternProperties"] = dotted;
  schema["patternProperties"]["^x-"] = true;

  Schema& definitions = schema["definitions"];
  definitions["case"] = one_case;
  definitions["sweep"] = sweep;
  definitions["measure"] = map_schema(properties_of(nested_fields(Field::Form::measure)));
  definitions["array"] = any_of_schemas(
      {{{"type", "string"}}, reference_to("numbers"), map_schema(properties_of(nested_fields(Field::Form::array)))});
  definitions["numbers"] = any_of_schemas({reference_to("number"), list_schema(reference_to("numbers"))});
  definitions["number"] = any_of_schemas({{{"type", "number"}}, reference_to("spelt_number")});
  definitions["spelt_number"] = {{"description", "A number such as 1e6, 1_000_000, 2^20, 64KiB or 0xff"},
                                 {"type", "string"},
                                 {"pattern", "^[-+]?\\.?[0-9]"}};
  return schema.dump(2) + "\n";
}

}  // namespace perch::app
