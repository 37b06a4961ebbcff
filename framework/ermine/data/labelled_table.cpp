#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/array_file.hpp>
#include <ermine/data/labelled_table.hpp>
#include <ermine/data/totals_row.hpp>

namespace ermine {
namespace {

/// The arrays of a .npz file.
class Arrays {
 public:
  Arrays(const ZipArchive& zip, std::string asked_at)
      : path_(zip.path()), asked_at_(std::move(asked_at)), arrays_(read_npz(zip)) {}

  [[nodiscard]] std::shared_ptr<Table> named(const std::string& name) const {
    for (const NamedArray& array : arrays_) {
      if (array.name == name) return readable(array);
    }
    throw InputError(asked_at_, fmt::format("{} has no array {}", path_, in_quotes(name)),
                     suggest(name, names()));
  }

  /// The one array that fits.
  [[nodiscard]] std::shared_ptr<Table> only(const std::function<bool(const NamedArray&)>& fits,
                                            const std::string& role, const std::string& flag) const {
    if (std::ranges::count_if(arrays_, fits) != 1) {
      throw InputError(path_, "it is not clear which array holds the " + role,
                       fmt::format("Name it with {}: {}", flag, join(names())));
    }
    return readable(*std::ranges::find_if(arrays_, fits));
  }

  [[nodiscard]] std::shared_ptr<Table> labels_for(const Table& features) const {
    const auto fits = [&](const NamedArray& array) {
      const std::string singular =
          array.name.substr(0, array.name.size() - (array.name.ends_with('s') ? 1 : 0));
      const bool one_column = !array.table || (array.table.get() != &features && array.table->columns() == 1);
      return one_column && array.rows == features.rows && !names_an_id(singular);
    };
    return only(fits, "labels", "--target");
  }

 private:
  [[nodiscard]] std::shared_ptr<Table> readable(const NamedArray& array) const {
    if (array.table) return array.table;
    throw InputError(path_,
                     "the array " + in_quotes(array.name) + " holds neither real numbers nor a list of words",
                     "Save it with a float, integer, bool or str type");
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const NamedArray& array : arrays_) all.push_back(array.name);
    return all;
  }

  std::string path_;
  std::string asked_at_;
  std::vector<NamedArray> arrays_;
};

std::shared_ptr<Table> stacked(const std::vector<std::shared_ptr<Table>>& parts) {
  if (parts.size() == 1) return parts[0];
  std::shared_ptr<ArrayTable> all;
  for (const std::shared_ptr<Table>& part : parts) {
    const auto* numbers = dynamic_cast<const ArrayTable*>(part.get());
    if (numbers == nullptr)
      throw InputError(part->path, "only arrays of numbers can be stacked", "Save them as one array");
    if (all) {
      all->stack(*numbers);
    } else {
      all = std::make_shared<ArrayTable>(*numbers);
    }
  }
  return all;
}

void open_arrays(const ZipArchive& zip, const TableSource& source, const ReadOptions& options,
                 LabelledTable& opened) {
  if (options.transpose)
    throw InputError(zip.path(), "a .npz file cannot be transposed", "Save the array as .npy");
  const Arrays arrays(zip, source.asked_at);
  const bool own_labels = source.labels.empty();
  const bool named_target = own_labels && !source.target.empty() && source.arrays.size() < 2;
  const std::shared_ptr<Table> target = named_target ? arrays.named(source.target) : nullptr;
  std::vector<std::shared_ptr<Table>> parts;
  for (const std::string& name : source.arrays) parts.push_back(arrays.named(name));
  if (parts.empty()) {
    const auto fits = [&](const NamedArray& array) {
      return array.table && array.table->columns() > 1 && (!target || array.rows == target->rows);
    };
    parts.push_back(arrays.only(fits, "features", "--array"));
  }
  opened.features = stacked(parts);
  opened.files.push_back({source.path, zip.hash()});
  if (!own_labels) return;
  for (std::shared_ptr<Table>& part : parts) part = target ? target : arrays.labels_for(*part);
  opened.labels = stacked(parts);
}

/// The file as a zip archive, if it is one.
std::optional<ZipArchive> open_zip(const std::string& path) {
  ByteSource bytes(path);
  return is_zip(bytes) ? std::optional<ZipArchive>(bytes) : std::nullopt;
}

void open_features(const TableSource& source, ReadOptions options, LabelledTable& opened) {
  const std::optional<ZipArchive> zip = open_zip(source.path);
  if (zip && is_npz(*zip)) return open_arrays(*zip, source, options, opened);
  options.sheet = source.sheet;
  std::shared_ptr<Table> table = zip ? read_table(*zip, options) : read_table(source.path, options);
  if (!source.keep_totals) clear_totals_row(*table, source.unsummed);
  opened.files.push_back({source.path, table->hash});
  opened.labels = opened.features = std::move(table);
}

std::shared_ptr<Table> open_labels(const TableSource& source, ReadOptions options, const Table& features) {
  if (const std::optional<ZipArchive> zip = open_zip(source.labels); zip && is_npz(*zip)) {
    const Arrays arrays(*zip, source.asked_at);
    std::shared_ptr<Table> labels =
        source.target.empty() ? arrays.labels_for(features) : arrays.named(source.target);
    labels->hash = zip->hash();
    return labels;
  }
  options.header_lines.reset();
  options.transpose = false;
  std::shared_ptr<Table> labels = read_table(source.labels, options);
  // A list of class names has no header if its first line is itself one of them.
  if (labels->columns() == 1 && labels->rows + 1 == features.rows &&
      std::ranges::count(labels->texts(0), labels->names[0]) > 0) {
    options.header_lines = 0;
    return read_table(source.labels, options);
  }
  return labels;
}

/// Labels go with rows by their order. Where both files start with the same ids, that can be checked.
void require_same_order(const Table& features, const Table& labels) {
  if (labels.columns() < 2 || features.numbers_only) return;
  std::vector<std::string> own = features.texts(0);
  std::vector<std::string> others = labels.texts(0);
  const Index i = std::ranges::mismatch(own, others).in1 - own.begin();
  if (i == features.rows) return;
  const std::string what = fmt::format("it is for {}, but row {} of {} is {}", in_quotes(others[i]), i + 1,
                                       features.path, in_quotes(own[i]));
  std::ranges::sort(own);
  std::ranges::sort(others);
  if (own == others && std::ranges::adjacent_find(own) == own.end())
    throw InputError(labels.line(i), what, "Put the labels in the order of the rows");
}

}  // namespace

LabelledTable open_labelled(const TableSource& source, const ReadOptions& options) {
  LabelledTable opened;
  open_features(source, options, opened);
  if (!source.labels.empty()) {
    opened.labels = open_labels(source, options, *opened.features);
    opened.files.push_back({source.labels, opened.labels->hash});
  }

  const Table& labels = *opened.labels;
  const bool apart = opened.labels != opened.features;
  if (labels.rows != opened.features->rows) {
    throw InputError(labels.path,
                     fmt::format("it has {}, but {} has {}", count_of(labels.rows, "label"),
                                 opened.features->path, count_of(opened.features->rows, "row")),
                     "Give one label for each row");
  }
  if (apart) require_same_order(*opened.features, labels);
  if ((labels.sparse && (source.target.empty() || source.is_test)) || (apart && labels.columns() == 1))
    return opened;
  if (source.target.empty()) {
    throw InputError(source.asked_at, "it is not said where the labels are",
                     "Set 'target' to one of " + join(labels.names) + "; or 'labels' to a file");
  }
  if (labels.sparse && labels.find(source.target) != 0) {
    throw InputError(source.asked_at,
                     fmt::format("{} is a LIBSVM file, whose label comes first and is not {}", labels.path,
                                 in_quotes(source.target)),
                     "Leave out --target");
  }
  opened.label_column = labels.require(source.target, source.asked_at);
  return opened;
}

}  // namespace ermine
