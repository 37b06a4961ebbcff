#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/data/synthetic.hpp>
#include <ermine/numerics/lapack.hpp>

namespace ermine {

SyntheticDesign::SyntheticDesign(Params& params, std::shared_ptr<const LabelLaw> law, Distribution scale)
    : where_(params.where()),
      population_{std::move(law), std::move(scale)},
      covariance_(params),
      beta_(params) {
  read_sizes(params);
  population_.signal = beta_.length(d_);
  population_.isotropic = covariance_.is_identity();
}

void SyntheticDesign::read_sizes(Params& params) {
  constexpr double largest = 2e9;
  d_ = params.optional_integer("d", {1, largest}, "features; the theory alone does not need it").value_or(0);
  const auto n = params.optional_integer("n", {2, largest}, "rows; give this or alpha");
  const auto alpha = params.optional_real("alpha", positive, "n / d; n is rounded");
  if (n.has_value() == alpha.has_value() || (n && d_ == 0)) {
    params.refuse(n ? "n" : "", "the design's size is " + std::string(n && alpha ? "given twice" : "not given"),
                  "Give 'd', and one of 'n' and 'alpha'");
  }
  const double rows = std::round(alpha.value_or(1) * static_cast<double>(d_));
  if (alpha && d_ > 0 && (rows < 2 || rows > largest)) {
    params.refuse("alpha", fmt::format("alpha times d makes {} rows", rows), "Choose it to give from 2 to 2e9");
  }
  n_ = n.value_or(static_cast<Index>(rows));
  alpha_ = alpha.value_or(static_cast<double>(n_) / static_cast<double>(d_));
}

void SyntheticDesign::require_drawable() const {
  if (d_ == 0) throw InputError(where_, "drawing data needs the number of features", "Add 'd' to the design");
  require_memory(static_cast<double>(n_) * static_cast<double>(d_ + 4), where_,
                 fmt::format("a design of {} x {}", n_, d_));
}

std::string SyntheticDesign::default_metric(const LossTraits& loss) const {
  const Labels labels = population_.law->labels();
  if (labels == Labels::binary) return "misclassification";
  return labels == Labels::real ? "mse" : loss.metric;
}

Dataset SyntheticDesign::draw(const DrawRequest& request) const {
  require_drawable();
  const auto d = static_cast<int>(d_);
  Dataset data;
  data.covariance = covariance_.draw(n_, d_, request, data.files);
  const RowMatrix root = data.covariance.empty() ? RowMatrix() : covariance_root(data.covariance, where_);
  Truth truth{population_, beta_.draw(d_, request), std::vector<double>(n_), std::vector<double>(n_)};
  std::vector<double> turned = truth.beta;  // L' beta, whose length is the signal's standard deviation
  if (!root.empty()) {
    cblas_dtrmv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, d, root.data(), d, turned.data(), 1);
  }
  truth.population.signal = cblas_dnrm2(d, turned.data(), 1);

  RowMatrix& x = data.train.x = RowMatrix(n_, d_);
  data.train.y.resize(n_);
  parallel_blocks(n_, std::max<Index>(256, 65536 / d_), [&](Index first, Index size) {
    Random random(request.seed, "rows", {n_, d_, request.replicate, first});
    random.fill_normal({x.row(first).data(), static_cast<std::size_t>(size * d_)});
    if (!root.empty()) {
      cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, static_cast<int>(size), d, 1,
                  root.data(), d, x.row(first).data(), d);
    }
    for (Index i = first; i < first + size; ++i) {
      truth.sigma[i] = population_.scale.sample(random.normal());
      cblas_dscal(d, truth.sigma[i], x.row(i).data(), 1);
      truth.margin[i] = cblas_ddot(d, x.row(i).data(), 1, truth.beta.data(), 1);
      data.train.y[i] = population_.law->label(truth.margin[i], random.normal());
    }
  });
  if (population_.law->labels() == Labels::binary) data.classes = {"-1", "1"};
  data.truth = std::move(truth);
  return data;
}

}  // namespace ermine
