#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/infer/response.hpp>
#include <ermine/problem/local_model.hpp>

namespace ermine {
namespace {

/// A loss with one row's prediction offset. Its "labels" are row numbers.
class OffsetLoss : public Loss {
 public:
  OffsetLoss(const Problem& problem, Index row, double offset)
      : problem_(problem), row_(row), offset_(offset) {}

  void value(In z, In rows, Out result) const override { forward(&Loss::value, z, rows, result); }
  void slope(In z, In rows, Out result) const override { forward(&Loss::slope, z, rows, result); }
  void curvature(In z, In rows, Out result) const override { forward(&Loss::curvature, z, rows, result); }
  [[nodiscard]] LossTraits traits() const override {
    return {.piecewise_quadratic = problem_.loss->traits().piecewise_quadratic};
  }

 private:
  void forward(void (Loss::*method)(In, In, Out) const, In z, In rows, Out result) const {
    std::vector<double> moved(z.begin(), z.end());
    std::vector<double> labels(z.size());
    for (std::size_t k = 0; k < z.size(); ++k) {
      labels[k] = problem_.y[static_cast<Index>(rows[k])];
      if (static_cast<Index>(rows[k]) == row_) moved[k] += offset_;
    }
    ((*problem_.loss).*method)(moved, labels, result);
  }

  const Problem& problem_;
  Index row_;
  double offset_;
};

Matrix by_refits(const Problem& problem, const Fit& fitted) {
  require_memory(square(static_cast<double>(problem.rows())), "", "the trace by finite differences");
  const double step = 1e-6 * (1 + fitted.z.norm() / std::sqrt(static_cast<double>(problem.rows())));
  Matrix response(problem.rows(), problem.rows());
  parallel_for(problem.rows(), [&](Index i) {
    const auto slopes_at = [&](double offset) {
      Problem moved = problem;
      moved.y = Vector::LinSpaced(problem.rows(), 0, static_cast<double>(problem.rows() - 1)).array().round();
      moved.loss = std::make_shared<OffsetLoss>(problem, i, offset);
      return moved.slopes(fit(moved, to_rounding, fitted.w).z);
    };
    response.row(i) = (slopes_at(step) - slopes_at(-step)) / (2 * step);
  });
  return response;
}

}  // namespace

Response::Response(const Problem& problem, const Fit& fitted, TraceMethod method)
    : psi(-problem.slopes(fitted.z)), curvatures(problem.curvatures(fitted.z)) {
  if (method == TraceMethod::finite_differences) {
    dense_ = by_refits(problem, fitted);
    diagonal = dense_.diagonal();
    df = (curvatures.array() > 1e-6).select(1 - diagonal.array() / curvatures.array(), 0).sum();
    return;
  }
  std::optional<LocalModel> local;
  const std::optional<double> ridge = ridge_strength(*problem.penalty);
  if (method == TraceMethod::jacobian) {
    local = LocalModel::from_jacobian(problem, fitted.w, fitted.z);
  } else if (ridge && problem.rows() > problem.columns()) {
    gram_ = weighted_gram(problem.x(), curvatures);
    symmetrise(gram_);
    local = LocalModel::at(problem, fitted.z, problem.x(), problem.on_penalised(*ridge * problem.weights.sum()),
                           gram_);
  } else {
    local = LocalModel::active(problem, fitted.w, fitted.z);
  }
  if (!local) throw ComputeError("the fit is not unique, so it has no intervals. Add a ridge term");
  damped_ = std::move(local->whitened);
  damped_.array().colwise() *= curvatures.array();
  diagonal = curvatures - curvatures.cwiseProduct(local->leverage());
  df = local->leverage().sum();
  if (gram_.size() > 0) factor_ = std::move(local->factor);
}

// X' C B is the Gram matrix, whitened.
Matrix Response::form_of_features(const Problem& problem) const {
  if (!factor_) return form(problem.x());
  Matrix whitened = gram_;
  factor_->whiten(whitened);
  return gram_ - row_products(whitened);
}

Matrix Response::form(const MatrixIn& columns) const {
  if (dense_.size() > 0) return columns.transpose() * dense_ * columns;
  Matrix form = weighted_gram(columns, curvatures);
  if (damped_.size() > 0)
    form -= weighted_gram(Matrix(damped_.transpose() * columns), Vector::Ones(damped_.cols()));
  symmetrise(form);
  return form;
}

}  // namespace ermine
