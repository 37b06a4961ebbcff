#include <ermine/pipeline/cell.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

/// A map's keys join with a dot, and a list's places, from 1, with an underscore: Q1_12.
void flatten(const std::string& name, const Value& value, bool in_list, Value& flat) {
  if (!value.is_list() && !value.is_map()) return flat.set(name, value);
  for (std::size_t k = 0; k < value.items.size(); ++k) {
    const std::string part =
        value.is_map() ? "." + value.items[k].key : (in_list ? "" : "_") + std::to_string(k + 1);
    flatten(name + part, value.items[k], value.is_list(), flat);
  }
}

}  // namespace

Cell::Cell(Results results)
    : status(results.failure.empty() ? "ok" : results.failure),
      headlines(std::move(results.headlines)),
      notes(std::move(results.notes)),
      comparisons(results.comparisons.begin(), results.comparisons.end()),
      curves(std::move(results.curves)) {
  if (const Value* files = results.summary.find("inputs")) inputs = *files;
  for (const std::string& step : step_names()) {
    if (const Value* own = results.summary.find(step)) flatten(step, *own, false, values);
  }
}

double Cell::number(const std::string& name) const {
  const Value* value = values.find(name);
  return value != nullptr && (value->kind == Value::Kind::number || value->kind == Value::Kind::flag)
             ? value->number
             : undefined;
}

}  // namespace ermine
