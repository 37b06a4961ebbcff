#pragma once

#include <ermine/output/data_table.hpp>

namespace ermine {

struct Series {
  enum class Style {
    line,
    guide,      ///< a thin dashed line
    points,     ///< with vertical error bars, if there are `low` and `high`
    cloud,      ///< many small points
    bars,       ///< a histogram; x are the bins' centres
    band,       ///< a line, shaded from `low` to `high`
    intervals,  ///< points with horizontal bars from `low` to `high`
    heat,       ///< `value` on a full grid, x changing fastest
  };
  Style style;
  std::string label;  ///< in the legend, unless empty
  int colour = 0;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> value;
};

struct Figure {
  std::string name;  ///< of its files
  std::string caption;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  bool log_x = false;
  bool log_y = false;
  std::vector<std::string> y_names;  ///< labels for y = 0, 1, ...
  std::string value_label;           ///< of a heat map's colours
  double least_y = undefined;        ///< the foot of the y axis, if it should not follow the data

  /// Every plotted number, a line for each point.
  [[nodiscard]] DataTable data() const;
};

}  // namespace ermine
