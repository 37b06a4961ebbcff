#include <algorithm>

#include <ermine/output/figure.hpp>

namespace ermine {

DataTable Figure::data() const {
  DataTable table{name};
  std::vector<std::string> labels;
  for (const Series& one : series) labels.insert(labels.end(), one.x.size(), one.label);
  table.set("series", labels);
  for (const auto& [column, member] : {std::pair{"x", &Series::x},
                                       {"y", &Series::y},
                                       {"low", &Series::low},
                                       {"high", &Series::high},
                                       {"value", &Series::value}}) {
    if (std::all_of(series.begin(), series.end(),
                    [&, member = member](const Series& one) { return (one.*member).empty(); }))
      continue;
    std::vector<double> numbers;
    for (const Series& one : series) {
      const std::size_t end = numbers.size() + one.x.size();
      numbers.insert(numbers.end(), (one.*member).begin(), (one.*member).end());
      numbers.resize(end, undefined);
    }
    table.set(column, numbers);
  }
  return table;
}

}  // namespace ermine
