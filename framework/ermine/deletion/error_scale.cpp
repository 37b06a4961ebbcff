#include <algorithm>

#include <ermine/deletion/error_scale.hpp>

namespace ermine {

ChangeSize ChangeSize::of(const Problem& problem, const Vector& change) {
  return {change.head(problem.penalised()).norm(), change.tail(problem.columns() - problem.penalised()).norm()};
}

namespace {

double quantile_of(const std::vector<ChangeSize>& sizes, double ChangeSize::*part, double share) {
  std::vector<double> values;
  for (const ChangeSize& size : sizes) {
    if (!std::isnan(size.*part)) values.push_back(size.*part);
  }
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<Index>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

ChangeSize median_size(const std::vector<ChangeSize>& sizes) {
  return {quantile_of(sizes, &ChangeSize::features, 0.5), quantile_of(sizes, &ChangeSize::intercept, 0.5)};
}

ChangeSize cautious_size(const std::vector<ChangeSize>& sizes) {
  return {quantile_of(sizes, &ChangeSize::features, 0.25), quantile_of(sizes, &ChangeSize::intercept, 0.25)};
}

ErrorScale::ErrorScale(const Vector& w, ChangeSize typical) : typical_(typical) {
  // A change below this share of w has fewer than seven digits above w's own rounding.
  constexpr double least_share = 1e-9;
  constexpr double least_size = 1e-300;  // avoids 0 / 0 when w is 0
  typical_.features = std::max(typical_.features, least_share * w.norm() + least_size);
}

double ErrorScale::relative(ChangeSize error, ChangeSize change) const {
  return std::hypot(error.features / std::max(change.features, typical_.features),
                    error.intercept / std::max(change.whole(), typical_.whole()));
}

}  // namespace ermine
