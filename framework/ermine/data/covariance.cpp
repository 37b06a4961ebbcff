#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/data/covariance.hpp>
#include <ermine/data/table.hpp>
#include <ermine/numerics/lapack.hpp>

namespace ermine {

RowMatrix covariance_root(RowMatrix covariance, const std::string& where) {
  const auto d = static_cast<int>(covariance.rows());
  if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', d, covariance.data(), d) != 0) {
    throw InputError(where, "the covariance is not positive definite",
                     "Remove redundant features, or add a little to its diagonal");
  }
  for (Index i = 0; i < d; ++i) std::fill(covariance.row(i).begin() + i + 1, covariance.row(i).end(), 0);
  return covariance;
}

RowMatrix read_covariance(const std::string& path, Index d, std::vector<InputFile>& files) {
  const auto table = read_table(path);
  files.push_back({path, table->hash});
  if (table->rows != d || table->columns() != d) {
    throw InputError(
        path,
        fmt::format("the covariance is {} x {}, and there are {} features", table->rows, table->columns(), d),
        "Give a row and a column for each feature, with no row names");
  }
  RowMatrix covariance = as_numbers(*table);
  for (Index i = 0; i < d; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (square(covariance(i, j) - covariance(j, i)) > 1e-12 * std::abs(covariance(i, i) * covariance(j, j))) {
        throw InputError(table->where(i, j), "the covariance is not symmetric", "Make it equal its transpose");
      }
      covariance(j, i) = covariance(i, j);
    }
  }
  covariance_root(covariance, path);
  return covariance;
}

CovarianceChoice::CovarianceChoice(Params& design) {
  Params& params = design.section("covariance", "identity", {"identity", "ar1", "sign_matrix", "file"},
                                  "of the rows; sign_matrix is R'R / n with R a random 2d x d matrix of signs");
  name_ = params.name();
  if (name_ == "ar1")
    rho_ = params.real("rho", 0.5, {-1, 1, true}, "features i and j have correlation rho^|i - j|");
  if (name_ == "sign_matrix") redraw_ = params.flag("redraw", true, "whether each replicate has its own");
  if (name_ == "file") path_ = params.path("path", required, "a d x d matrix, as CSV or .npy");
}

RowMatrix CovarianceChoice::draw(Index n, Index d, const DrawRequest& request,
                                 std::vector<InputFile>& files) const {
  if (is_identity()) return {};
  require_memory(4 * square(static_cast<double>(d)), "", "the covariance");
  if (name_ == "file") return read_covariance(path_, d, files);
  RowMatrix covariance(d, d);
  if (name_ == "ar1") {
    // Powers too small to matter are left at zero: subnormal numbers slow every product down.
    double power = 1;
    for (Index lag = 0; lag < d && std::abs(power) > 1e-100; ++lag, power *= rho_) {
      for (Index i = lag; i < d; ++i) covariance(i, i - lag) = covariance(i - lag, i) = power;
    }
    return covariance;
  }
  Random random(request.seed, "covariance", {d, redraw_ ? request.replicate : 0});
  std::vector<double> signs(2 * d * d);
  for (double& sign : signs) sign = random.uniform() < 0.5 ? -1 : 1;
  const auto size = static_cast<int>(d);
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, size, 2 * size, 1 / static_cast<double>(n), signs.data(),
              size, 0, covariance.data(), size);
  for (Index i = 0; i < d; ++i) {
    for (Index j = 0; j < i; ++j) covariance(j, i) = covariance(i, j);
  }
  return covariance;
}

}  // namespace ermine
