#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/table_coding.hpp>

namespace ermine {

Rows TableCoding::encode(const FeatureCells& cells, const ScreenedRows& screened,
                         const std::vector<Index>& rows, std::vector<std::string>& notes) const {
  Rows encoded{features_.encode(cells, rows, notes)};
  for (const Index i : rows) {
    encoded.y.push_back(screened.labels[i]);
    if (!screened.weights.empty()) encoded.weights.push_back(screened.weights[i]);
  }
  return encoded;
}

Rows TableCoding::encode(const LabelledTable& tables, std::vector<std::string>& notes) const {
  const FeatureCells cells = features_.cells_of(*tables.features);
  features_.require_same_levels(cells);
  const ScreenedRows screened = screen_rows(tables, cells, labels_.encode(tables), weights_, {incomplete_});
  for (Index c = 0; c < cells.columns(); ++c) {
    if (screened.gaps[c] < cells.table().data_rows() || features_.codings()[c].marks_gaps) continue;
    throw InputError(
        cells.table().path,
        "column " + in_quotes(cells.readings()[c].name) + " is empty, and in the training rows it is not",
        "Fill it in, or leave it out with --drop");
  }
  notes.insert(notes.end(), screened.notes.begin(), screened.notes.end());
  return encode(cells, screened, screened.rows_with(""), notes);
}

}  // namespace ermine
