#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <ermine/model/distribution.hpp>
#include <ermine/model/loss.hpp>

namespace ermine {

/// The law of a label given its row's signal, x.beta. Only `labels` and `label` must be given.
class ERMINE_API LabelLaw {
 public:
  virtual ~LabelLaw() = default;

  [[nodiscard]] virtual Labels labels() const = 0;
  /// The label, given the signal and a standard normal draw of its own.
  [[nodiscard]] virtual double label(double signal, double normal) const = 0;

  /// A quadrature rule for the label given the signal, finer for a higher order. By default it is found from
  /// `label`, whether that takes a few values or varies smoothly.
  [[nodiscard]] virtual std::vector<Atom> atoms(double signal, int order) const;
  /// The signals at which the law jumps or turns sharply.
  [[nodiscard]] virtual std::vector<double> jumps() const { return {0}; }
  /// The noise, if the label is the signal plus noise.
  [[nodiscard]] virtual const Distribution* additive_noise() const { return nullptr; }
  /// The probability of a flip, if the label is the sign of the signal, perhaps flipped.
  [[nodiscard]] virtual std::optional<double> flip_probability() const { return std::nullopt; }
  /// Whether the label grows exponentially with the signal.
  [[nodiscard]] virtual bool exponential() const { return false; }
};

/// A label law from its label function alone.
ERMINE_API std::shared_ptr<const LabelLaw> label_law(Labels labels,
                                                     std::function<double(double signal, double normal)> label);

/// The signal plus Gaussian noise.
ERMINE_API std::shared_ptr<const LabelLaw> gaussian_noise_law(double sd);

/// Reads the keys `link` and `noise`.
ERMINE_API std::shared_ptr<const LabelLaw> read_label_law(Params& design);

/// The law of a fresh row of a synthetic design: x = sigma g with g Gaussian, and a label that depends on
/// x.beta.
struct Population {
  std::shared_ptr<const LabelLaw> law;
  Distribution scale = Distribution::constant(1);  ///< of sigma
  double signal = 1;                               ///< the standard deviation of g.beta
  bool isotropic = true;                           ///< whether g has the identity covariance
};

/// How a predictor stands to the population: it predicts offset + sigma (m g2 + s xi) where the signal is
/// sigma signal g2, with g2 and xi independent standard normals. So q = m^2 + s^2.
struct Overlap {
  double m = 0;
  double s = 0;
  double offset = 0;
};

}  // namespace ermine
