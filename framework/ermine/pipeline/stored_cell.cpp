#include <cctype>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/output/json_tree.hpp>
#include <ermine/pipeline/format_one.hpp>
#include <ermine/pipeline/stored_cell.hpp>

namespace ermine {
namespace {

constexpr int record_format = 2;

std::string encode(JsonTree fields) {
  fields["format"] = record_format;
  std::string bytes;
  JsonTree::to_cbor(fields, bytes);
  return bytes;
}

JsonTree decode(const std::string& record) {
  JsonTree fields = JsonTree::from_cbor(record);
  const int format = fields.at("format");
  if (format > record_format) {
    throw InputError("",
                     fmt::format("the journal has cells in format {}, and this ermine reads formats up to {}",
                                 format, record_format),
                     "Use the later version of ermine that wrote them");
  }
  return fields;
}

JsonTree stored_form(const Comparison& comparison) {
  return {{"quantity", comparison.quantity},
          {"values", comparison.sorted},
          {"law_name", comparison.law_name},
          {"law_x", comparison.law.x},
          {"law_cdf", comparison.law.cdf}};
}

Comparison read_comparison(const JsonTree& fields) {
  Comparison comparison;
  fields.at("quantity").get_to(comparison.quantity);
  fields.at("values").get_to(comparison.sorted);
  fields.at("law_name").get_to(comparison.law_name);
  fields.at("law_x").get_to(comparison.law.x);
  fields.at("law_cdf").get_to(comparison.law.cdf);
  return comparison;
}

JsonTree stored_form(const Curve& curve) {
  return {{"figure", curve.figure}, {"x_label", curve.x_label}, {"y_label", curve.y_label},
          {"result", curve.result}, {"label", curve.label},     {"baseline", curve.baseline}};
}

Curve read_curve(const JsonTree& fields) {
  Curve curve;
  fields.at("figure").get_to(curve.figure);
  fields.at("x_label").get_to(curve.x_label);
  fields.at("y_label").get_to(curve.y_label);
  fields.at("result").get_to(curve.result);
  fields.at("label").get_to(curve.label);
  fields.at("baseline").get_to(curve.baseline);
  return curve;
}

template <class Item>
JsonTree stored_list(const std::vector<Item>& items) {
  JsonTree list = JsonTree::array();
  for (const Item& item : items) list.push_back(stored_form(item));
  return list;
}

}  // namespace

std::string to_record(const StoredCell& stored) {
  const Cell& cell = stored.cell;
  JsonTree fields;
  fields["build"] = stored.build;
  fields["plugins"] = stored.plugins;
  fields["status"] = cell.status;
  fields["bad_input"] = cell.bad_input;
  fields["inputs"] = tree_of(cell.inputs);
  fields["results"] = tree_of(cell.values);
  fields["headlines"] = cell.headlines;
  fields["notes"] = cell.notes;
  fields["comparisons"] = stored_list(cell.comparisons);
  fields["curves"] = stored_list(cell.curves);
  fields["tables"] = stored.tables;
  return encode(std::move(fields));
}

// Format 1 starts with a hash in hexadecimal digits, and no CBOR map starts with such a byte.
bool is_in_format_one(const std::string& record) {
  return std::isxdigit(static_cast<unsigned char>(record[0])) != 0;
}

StoredCell read_cell_record(const std::string& record) {
  if (is_in_format_one(record)) return format_one::read_record(record);
  const JsonTree fields = decode(record);
  StoredCell stored;
  Cell& cell = stored.cell;
  fields.at("build").get_to(stored.build);
  fields.at("plugins").get_to(stored.plugins);
  fields.at("status").get_to(cell.status);
  fields.at("bad_input").get_to(cell.bad_input);
  cell.inputs = value_of(fields.at("inputs"));
  cell.values = value_of(fields.at("results"));
  fields.at("headlines").get_to(cell.headlines);
  fields.at("notes").get_to(cell.notes);
  for (const JsonTree& item : fields.at("comparisons")) cell.comparisons.push_back(read_comparison(item));
  for (const JsonTree& item : fields.at("curves")) cell.curves.push_back(read_curve(item));
  fields.at("tables").get_to(stored.tables);
  return stored;
}

std::string to_record(const StoredContents& contents) {
  JsonTree fields;
  fields["spec"] = contents.spec;
  fields["build"] = contents.build;
  fields["keys"] = contents.keys;
  return encode(std::move(fields));
}

StoredContents read_contents_record(const std::string& record) {
  const JsonTree fields = decode(record);
  StoredContents contents;
  fields.at("spec").get_to(contents.spec);
  fields.at("build").get_to(contents.build);
  fields.at("keys").get_to(contents.keys);
  return contents;
}

}  // namespace ermine
