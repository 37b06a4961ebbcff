#include <ermine/pipeline/provenance.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {

void publish(const Value& spec, Results& results, OutputFolder& folder) {
  if (const std::string note = slow_kernel_note(); !note.empty()) results.note(note);
  folder.write("spec.yaml", to_yaml(spec));
  for (const DataTable& table : results.tables) folder.write(table.name + ".csv", to_csv(table));

  Value summary = provenance();
  summary.set("notes", results.notes);
  for (const Value& item : results.summary.items) summary.set(item.key, item);
  std::vector<std::string> inputs;
  if (const Value* files = summary.find("inputs")) {
    for (const Value& file : files->items) inputs.push_back(file.key);
  }
  folder.commit(std::move(summary), inputs);
}

}  // namespace ermine
