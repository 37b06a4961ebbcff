#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/infer/debiased_intervals.hpp>
#include <ermine/infer/deletion_intervals.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

/// The rows that have a say, with each reference level's column set to 0. They are copied only if need be.
class Sample {
 public:
  Sample(const RowsView& all, const InferOptions& options) : all_(all), groups_(options.groups) {
    if (options.left_out.empty() && options.references.empty()) return;
    require_memory(3 * static_cast<double>(all.x.size()), "", "a copy of the rows for intervals");
    const std::vector<Index> kept = rows_other_than(options.left_out, all.x.rows());
    groups_ = groups_among(options.groups, kept, all.x.rows());
    x_ = all.x(kept, Eigen::all);
    x_->operator()(Eigen::all, options.references).setZero();
    y_ = as_vector(all.y)(kept);
    if (!all.weights.empty()) weights_ = as_vector(all.weights)(kept);
  }

  [[nodiscard]] bool is_whole() const { return !x_; }
  [[nodiscard]] const Groups& groups() const { return groups_; }
  [[nodiscard]] RowsView rows() const {
    return x_ ? RowsView{{x_->data(), x_->rows(), x_->cols()}, in(y_), in(weights_)} : all_;
  }

 private:
  const RowsView& all_;
  Groups groups_;
  std::optional<Matrix> x_;
  Vector y_;
  Vector weights_;
};

Intervals debias_sample(const Model& model, const Fit& fitted, const Sample& sample,
                        const InferOptions& options) {
  if (sample.is_whole()) return debiased_intervals(model, fitted, sample.groups(), options);
  const RowsView rows = sample.rows();
  try {
    const Model own(rows, model.problem.loss, model.problem.penalty, options.scaling);
    return debiased_intervals(own, fit(own.problem), sample.groups(), options);
  } catch (const std::runtime_error& error) {
    Intervals refused(rows.x.cols());
    refused.refusal = fmt::format("on the {} rows that they may rest on, {}", rows.x.rows(), error.what());
    return refused;
  }
}

}  // namespace

Intervals::Intervals(Index features)
    : withheld(features + 1, Withheld::not_estimated),
      estimate(Vector::Constant(features + 1, undefined)),
      standard_error(estimate),
      dof(estimate),
      lower(estimate),
      upper(estimate),
      p_value(estimate) {}

void Intervals::conclude(double level) {
  double critical = undefined;
  double its_dof = undefined;
  for (Index j = 0; j < estimate.size(); ++j) {
    if (withheld[j] != Withheld::no) {
      standard_error[j] = dof[j] = undefined;
      continue;
    }
    p_value[j] = two_sided_p(estimate[j] / standard_error[j], dof[j]);
    if (tests_only) continue;
    if (std::exchange(its_dof, dof[j]) != dof[j]) critical = critical_value(level, dof[j]);
    lower[j] = estimate[j] - critical * standard_error[j];
    upper[j] = estimate[j] + critical * standard_error[j];
  }
}

Intervals infer(const Model& model, const Fit& fitted, const RowsView& rows, const InferOptions& options) {
  constexpr Index fewest_rows = 3;
  if (const Index left = rows.x.rows() - std::ssize(options.left_out);
      left < fewest_rows && !options.synthetic) {
    Intervals refused(rows.x.cols());
    refused.refusal = fmt::format("they rest on complete rows alone, and there are {}", left);
    return refused;
  }
  const Sample sample(rows, options);
  const bool automatic = options.method == InferMethod::automatic;
  std::string obstacle;
  if (options.method == InferMethod::deletions || (automatic && !options.synthetic)) {
    Intervals found = deletion_intervals(sample.rows(), sample.groups(), model.problem.loss, options);
    if (found.method != "none" || !automatic) {
      found.response = response_of(model.problem, fitted, options);
      return found;
    }
    obstacle = found.refusal;
  }
  Intervals found = debias_sample(model, fitted, sample, options);
  if (found.method == "none" && !obstacle.empty() && obstacle != found.refusal)
    found.refusal = obstacle + ". The penalised fit gives none either: " + found.refusal;
  return found;
}

}  // namespace ermine
