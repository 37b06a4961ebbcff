#include <ermine/base/parallel.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/output/gnuplot.hpp>
#include <ermine/output/report.hpp>
#include <ermine/pipeline/provenance.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

/// Gives each figure's SVG.
std::vector<std::string> write_figures(Results& results, const OutputFolder& folder) {
  std::vector<std::string> pictures(results.figures.size());
  std::vector<std::string> troubles(results.figures.size());
  parallel_for(std::ssize(results.figures), [&](Index k) {
    const Figure& figure = results.figures[k];
    const std::string name = "figures/" + figure.name;
    folder.write(name + ".csv", to_csv(figure.data()));
    troubles[k] = draw(figure, folder.staged(name).parent_path());
    if (troubles[k].empty()) ByteSource(folder.staged(name + ".svg")).read(pictures[k]);
  });
  for (const std::string& trouble : troubles) {
    if (!trouble.empty()) results.note(trouble);
  }
  return pictures;
}

}  // namespace

void require_room_to_publish(const Value& spec, const OutputFolder& folder) {
  folder.write("spec.yaml", to_yaml(spec));  // it may equal the one that is there
  for (const char* name : {"summary.json", "spec.yaml", "report.html"}) folder.require_room_for(name);
}

void publish(const std::string& title, const Value& spec, Results& results, OutputFolder& folder) {
  if (const std::string note = slow_kernel_note(); !note.empty()) results.note(note);
  const std::string yaml = to_yaml(spec);
  folder.write("spec.yaml", yaml);
  for (const DataTable& table : results.tables) folder.write(table.name + ".csv", to_csv(table));
  const std::vector<std::string> pictures = write_figures(results, folder);
  folder.write("report.html", report_page(title, results, pictures, yaml));

  Value summary = provenance();
  summary.set("notes", results.notes);
  if (!results.failure.empty()) summary.set("failure", results.failure);
  for (const Value& item : results.summary.items) summary.set(item.key, item);
  if (const Value* files = summary.find("inputs")) {
    for (const Value& file : files->items) folder.add_input(file.key);
  }
  folder.commit(std::move(summary));
}

}  // namespace ermine
