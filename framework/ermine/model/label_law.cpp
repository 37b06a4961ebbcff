#include <algorithm>

#include <boost/math/distributions/poisson.hpp>

#include <ermine/model/label_law.hpp>

namespace ermine {
namespace {

class FunctionLaw : public LabelLaw {
 public:
  FunctionLaw(Labels labels, std::function<double(double, double)> label)
      : labels_(labels), label_(std::move(label)) {}
  [[nodiscard]] Labels labels() const override { return labels_; }
  [[nodiscard]] double label(double signal, double normal) const override { return label_(signal, normal); }

 private:
  Labels labels_;
  std::function<double(double, double)> label_;
};

/// The sign of the signal, or a draw from the logistic model; either is then flipped with some probability.
class BinaryLaw : public LabelLaw {
 public:
  BinaryLaw(bool logistic, double flip) : logistic_(logistic), flip_(flip) {}
  [[nodiscard]] Labels labels() const override { return Labels::binary; }
  [[nodiscard]] double label(double signal, double normal) const override {
    return normal_cdf(normal) <= chance(signal) && chance(signal) > 0 ? 1 : -1;
  }
  [[nodiscard]] std::vector<Atom> atoms(double signal, int /*order*/) const override {
    std::vector<Atom> both{{1, chance(signal)}, {-1, chance(-signal)}};
    std::erase_if(both, [](const Atom& atom) { return atom.weight == 0; });
    return both;
  }
  [[nodiscard]] std::optional<double> flip_probability() const override {
    return logistic_ ? std::nullopt : std::optional(flip_);
  }

 private:
  [[nodiscard]] double chance(double signal) const {
    const double by_sign = signal > 0 ? 1 : 0;
    const double unflipped = logistic_ ? sigmoid(signal) : by_sign;
    return flip_ + (1 - 2 * flip_) * unflipped;
  }
  bool logistic_;
  double flip_;
};

class LinearLaw : public LabelLaw {
 public:
  explicit LinearLaw(Distribution noise) : noise_(std::move(noise)) {}
  [[nodiscard]] Labels labels() const override { return Labels::real; }
  [[nodiscard]] double label(double signal, double normal) const override {
    return signal + noise_.sample(normal);
  }
  [[nodiscard]] std::vector<Atom> atoms(double signal, int order) const override {
    std::vector<Atom> shifted = noise_.rule(order);
    for (Atom& atom : shifted) atom.value += signal;
    return shifted;
  }
  [[nodiscard]] const Distribution* additive_noise() const override { return &noise_; }

 private:
  Distribution noise_;
};

class PoissonLaw : public LabelLaw {
 public:
  [[nodiscard]] Labels labels() const override { return Labels::count; }
  [[nodiscard]] bool exponential() const override { return true; }
  [[nodiscard]] double label(double signal, double normal) const override {
    namespace policies = boost::math::policies;
    using RoundUp = policies::policy<policies::discrete_quantile<policies::integer_round_up>>;
    const double mean = std::exp(signal);
    constexpr double largest_mean = 1e15;  // a little further, doubles no longer hold every whole number
    if (!(mean < largest_mean))
      throw ComputeError("a Poisson mean is above 1e15. Use a smaller beta or lighter tails");
    // Above this, the Cornish-Fisher expansion is off by far less than one count, and it needs no search.
    constexpr double nearly_normal_mean = 1e9;
    if (mean > nearly_normal_mean)
      return std::round(mean + std::sqrt(mean) * normal + (normal * normal - 1) / 6);
    const double share = std::min(normal_cdf(normal), 1 - epsilon);
    return share <= std::exp(-mean) ? 0
                                    : quantile(boost::math::poisson_distribution<double, RoundUp>(mean), share);
  }
  /// The counts themselves for a small mean, where a count of 0 is special; else the Gauss-Charlier rule.
  [[nodiscard]] std::vector<Atom> atoms(double signal, int order) const override {
    const double mean = std::exp(signal);
    constexpr int small_mean = 40;  // above it, a count of 0 has a chance below 5e-18
    if (mean < small_mean) {
      std::vector<Atom> counts{{0, std::exp(-mean)}};
      constexpr double least_weight = 1e-16;  // rounding, beside a total of 1
      for (int k = 1; k < mean || counts.back().weight > least_weight; ++k)
        counts.push_back({1.0 * k, counts.back().weight * mean / k});
      return counts;
    }
    constexpr int spare_points = 3;  // one rule spans this whole smooth law, so about half the order serves
    const int points = order / 2 + spare_points;
    std::vector<double> diagonal;
    std::vector<double> off_diagonal;
    for (int k = 0; k < points; ++k) {
      diagonal.push_back(k + mean);
      off_diagonal.push_back(std::sqrt((k + 1) * mean));
    }
    std::vector<Atom> rule = gauss_rule(diagonal, off_diagonal);
    for (Atom& atom : rule) atom.value = std::max(0.0, atom.value);
    return rule;
  }
};

}  // namespace

std::vector<Atom> LabelLaw::atoms(double signal, int order) const {
  const Distribution smooth{{}, {{1, [&](double g) { return label(signal, g); }}}};
  if (labels() == Labels::real) return smooth.rule(order);
  // A few values: find by bisection each place where the label changes, and give each stretch its mass.
  constexpr int cells = 68;  // each a quarter of a standard deviation
  std::vector<Atom> found;
  double start = -infinity;
  double low = -normal_reach;
  double current = label(signal, low);
  for (int cell = 1; cell <= cells; ++cell) {
    const double end = normal_reach * (2.0 * cell / cells - 1);
    while (label(signal, end) != current) {
      constexpr int most_values = 200;  // a law with more is treated as continuous
      if (found.size() > most_values) return smooth.rule(order);
      double high = end;
      constexpr int halvings = 45;  // they narrow a cell to 7e-15
      for (int halving = 0; halving < halvings; ++halving) {
        const double middle = (low + high) / 2;
        if (label(signal, middle) == current) {
          low = middle;
        } else {
          high = middle;
        }
      }
      found.push_back({current, normal_cdf(high) - normal_cdf(start)});
      start = low = high;
      current = label(signal, low);
    }
    low = end;
  }
  found.push_back({current, normal_cdf(-start)});
  return found;
}

std::shared_ptr<const LabelLaw> label_law(Labels labels, std::function<double(double, double)> label) {
  return std::make_shared<FunctionLaw>(labels, std::move(label));
}

std::shared_ptr<const LabelLaw> gaussian_noise_law(double sd) {
  return std::make_shared<LinearLaw>(Distribution::gaussian(sd));
}

std::shared_ptr<const LabelLaw> read_label_law(Params& design) {
  const std::string link = design.choice("link", "sign", {"sign", "linear", "logistic", "poisson"},
                                         "how the label depends on x.beta");
  Params& noise =
      design.section("noise", "none", {"none", "gaussian", "flip", "student", "cauchy", "contaminated"},
                     "label noise: flip for two classes, the others for the linear link");
  const bool binary = link == "sign" || link == "logistic";
  const bool flips = noise.name() == "flip";
  if (noise.name() != "none" && (flips ? !binary : link != "linear")) {
    design.refuse("noise", "the noise '" + noise.name() + "' does not go with the link '" + link + "'",
                  "Use flip with the sign and logistic links, and the other noises with 'link: linear'");
  }
  if (binary) {
    const double flip = flips ? noise.real("probability", required, {0, 0.5}, "that a label is flipped") : 0;
    return std::make_shared<BinaryLaw>(link == "logistic", flip);
  }
  if (link == "poisson") return std::make_shared<PoissonLaw>();
  return std::make_shared<LinearLaw>(read_noise(noise));
}

}  // namespace ermine
