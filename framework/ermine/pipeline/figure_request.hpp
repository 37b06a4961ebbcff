#pragma once

#include <ermine/model/params.hpp>
#include <ermine/pipeline/tally.hpp>

namespace ermine {

/// An entry of the key `figures`.
class FigureRequest {
 public:
  /// `swept` are the sweep's paths, or nothing for a single run.
  FigureRequest(const Value& given, const std::optional<std::vector<std::string>>& swept, Index number);

  /// These add the figure, or a note that says why not: by now the computing is done, and must not be lost.
  void draw(const Tally& tally, Results& results) const;
  void draw(Results& results) const;

 private:
  [[nodiscard]] Figure curves(const Tally& tally, const DataTable& means) const;
  [[nodiscard]] Figure heat_map(const DataTable& means) const;
  [[nodiscard]] Figure scatter(const DataTable& table) const;
  [[nodiscard]] const std::vector<double>& numbers(const DataTable& table, const std::string& column) const;
  void add(Results& results, const std::function<Figure()>& make) const;

  std::string where_;
  std::string kind_;
  std::string file_;
  std::string caption_;
  std::string table_;
  std::string x_;
  std::vector<std::string> y_;
  std::string value_;
  std::string y_label_;
  bool bars_are_sd_ = false;
  bool log_x_ = false;
  bool log_y_ = false;
};

/// What a study draws unasked: each quantity's pooled histogram, and its main results along the first swept
/// number.
void add_study_figures(const Tally& tally, Results& results, bool with_curves);

}  // namespace ermine
