#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/array_file.hpp>
#include <ermine/data/labelled_table.hpp>

namespace ermine {
namespace {

class Archive {
 public:
  Archive(ByteSource& source, std::string asked_at)
      : path_(source.path()), asked_at_(std::move(asked_at)), arrays_(read_npz(source)) {}

  [[nodiscard]] const ArrayTable& named(const std::string& name) const {
    for (const NamedArray& array : arrays_) {
      if (array.name == name) return *array.table;
    }
    throw InputError(asked_at_, fmt::format("{} has no array {}", path_, in_quotes(name)),
                     suggest(name, names()));
  }

  /// The one array that fits.
  [[nodiscard]] const ArrayTable& only(const std::function<bool(const Table&)>& fits, const std::string& role,
                                       const std::string& key) const {
    const auto fitting = [&](const NamedArray& array) { return fits(*array.table); };
    if (std::count_if(arrays_.begin(), arrays_.end(), fitting) != 1) {
      throw InputError(path_, "it is not clear which array holds the " + role,
                       fmt::format("Name it with '{}': {}", key, join(names())));
    }
    return *std::find_if(arrays_.begin(), arrays_.end(), fitting)->table;
  }

  [[nodiscard]] const ArrayTable& labels_for(const Table& features) const {
    return only([&](const Table& t) { return &t != &features && t.columns() == 1 && t.rows == features.rows; },
                "labels", "target");
  }

 private:
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const NamedArray& array : arrays_) all.push_back(array.name);
    return all;
  }

  std::string path_;
  std::string asked_at_;
  std::vector<NamedArray> arrays_;
};

void open_archive(ByteSource& bytes, const TableSource& source, LabelledTable& opened) {
  const Archive archive(bytes, source.asked_at);
  const bool own_labels = source.labels.empty();
  const ArrayTable* target = own_labels && !source.target.empty() && source.arrays.size() < 2
                                 ? &archive.named(source.target)
                                 : nullptr;
  std::vector<const ArrayTable*> parts;
  for (const std::string& name : source.arrays) parts.push_back(&archive.named(name));
  if (parts.empty()) {
    const auto fits = [&](const Table& t) {
      return t.columns() > 1 && (target == nullptr || t.rows == target->rows);
    };
    parts.push_back(&archive.only(fits, "features", "array"));
  }
  const auto stacked = [&](const std::function<const ArrayTable&(const ArrayTable&)>& pick) {
    auto all = std::make_shared<ArrayTable>(pick(*parts[0]));
    for (std::size_t k = 1; k < parts.size(); ++k) all->stack(pick(*parts[k]));
    return all;
  };
  opened.features = stacked([](const ArrayTable& part) -> const ArrayTable& { return part; });
  if (!own_labels) return;
  opened.labels = stacked([&](const ArrayTable& part) -> const ArrayTable& {
    return target != nullptr ? *target : archive.labels_for(part);
  });
}

std::shared_ptr<const Table> open_labels(const TableSource& source, ReadOptions options,
                                         const Table& features) {
  if (ByteSource bytes(source.labels); is_npz(bytes)) {
    const Archive archive(bytes, source.asked_at);
    return std::make_shared<ArrayTable>(source.target.empty() ? archive.labels_for(features)
                                                              : archive.named(source.target));
  }
  options.header.reset();
  std::shared_ptr<const Table> labels = read_table(source.labels, options);
  // A list of class names has no header if its first line is itself one of them.
  if (labels->columns() == 1 && labels->rows + 1 == features.rows) {
    for (Index i = 0; const double cell : labels->column(0)) {
      if (labels->text(i++, cell) != labels->names[0]) continue;
      options.header = false;
      return read_table(source.labels, options);
    }
  }
  return labels;
}

}  // namespace

LabelledTable open_labelled(const TableSource& source, const ReadOptions& options) {
  LabelledTable opened;
  if (ByteSource bytes(source.path); is_npz(bytes)) {
    open_archive(bytes, source, opened);
  } else {
    opened.labels = opened.features = read_table(source.path, options);
  }
  opened.files.push_back({source.path, opened.features->hash});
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
  if (labels.sparse || (apart && labels.columns() == 1)) return opened;
  if (source.target.empty()) {
    throw InputError(source.asked_at, "it is not said where the labels are",
                     "Set 'target' to one of " + join(labels.names) + "; or 'labels' to a file");
  }
  opened.label_column = labels.require(source.target, source.asked_at);
  return opened;
}

}  // namespace ermine
