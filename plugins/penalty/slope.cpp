#include <algorithm>
#include <numeric>

#include <ermine/model/plugin.hpp>

namespace ermine {

class Slope : public Penalty {
 public:
  explicit Slope(Params& params)
      : lambda_(params.real("lambda", 0.1, positive, "the weight of the largest coefficient")),
        level_(params.real("q", 0.1, {0, 1, true},
                           "the k-th weight is in proportion to the normal quantile at 1 - k q / (2 d)")) {}

  [[nodiscard]] double value(In w) const override {
    double sum = 0;
    for (std::size_t rank = 0; const std::size_t j : by_size(w, 0))
      sum += weights(w.size())[rank++] * std::abs(w[j]);
    return lambda_ * sum;
  }

  void prox(In w, double step, Out result) const override {
    for_each_cluster(w, step, result, [&](std::span<const std::size_t> members, double size) {
      for (const std::size_t j : members) result[j] = std::copysign(size, w[j]);
    });
  }

  // A cluster moves by the mean of its members' moves, each along its sign.
  void prox_derivative(In w, double step, In direction, Out result) const override {
    for_each_cluster(w, step, result, [&](std::span<const std::size_t> members, double /*size*/) {
      double sum = 0;
      for (const std::size_t j : members) sum += std::copysign(1, w[j]) * direction[j];
      for (const std::size_t j : members)
        result[j] = std::copysign(1, w[j]) * sum / static_cast<double>(members.size());
    });
  }

  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    auto copy = std::make_unique<Slope>(*this);
    copy->lambda_ *= factor;
    return copy;
  }

 private:
  /// Benjamini and Hochberg's sequence, with 1 as its first weight.
  [[nodiscard]] const std::vector<double>& weights(std::size_t d) const {
    thread_local std::vector<double> known;
    thread_local double known_level = 0;
    if (known.size() != d || known_level != level_) {
      const auto quantile = [&](std::size_t k) {
        return normal_quantile(static_cast<double>(k) * level_ / static_cast<double>(2 * d));
      };
      known.resize(d);
      for (std::size_t k = 0; k < d; ++k) known[k] = quantile(k + 1) / quantile(1);
      known_level = level_;
    }
    return known;
  }

  /// The entries larger than `least`, from the largest.
  static std::vector<std::size_t> by_size(In w, double least) {
    std::vector<std::size_t> order;
    for (std::size_t j = 0; j < w.size(); ++j) {
      if (std::abs(w[j]) > least) order.push_back(j);
    }
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return std::abs(w[a]) > std::abs(w[b]); });
    return order;
  }

  /// Pools adjacent violators of the sorted sizes less their weights. Zeroes `result`, and visits each cluster
  /// left.
  template <class Visit>
  void for_each_cluster(In w, double step, Out result, const Visit& visit) const {
    struct Cluster {
      std::size_t first;
      std::size_t count;
      double sum;
      [[nodiscard]] double mean() const { return sum / static_cast<double>(count); }
    };
    const std::vector<double>& own = weights(w.size());
    const std::vector<std::size_t> order = by_size(w, step * lambda_ * own.back());
    std::vector<Cluster> clusters;
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      Cluster last{rank, 1, std::abs(w[order[rank]]) - step * lambda_ * own[rank]};
      for (; !clusters.empty() && clusters.back().mean() <= last.mean(); clusters.pop_back()) {
        last = {clusters.back().first, clusters.back().count + last.count, clusters.back().sum + last.sum};
      }
      clusters.push_back(last);
    }
    std::fill(result.begin(), result.end(), 0);
    for (const Cluster& cluster : clusters) {
      if (cluster.sum > 0) visit(std::span(order).subspan(cluster.first, cluster.count), cluster.mean());
    }
  }

  double lambda_;
  double level_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Slope, "the sorted l1 norm: larger coefficients get larger weights")
