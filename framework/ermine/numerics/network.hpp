#pragma once

#include <ermine/base/random.hpp>

namespace ermine {

/// A classifier of hidden layers (linear, batch normalisation, ReLU) and a linear readout, with PyTorch's
/// defaults.
class ERMINE_API Network {
 public:
  Network(Index inputs, Index width, Index hidden_layers, Random& random);

  /// Adam on the cross-entropy, in shuffled batches. Labels are -1 and +1.
  void train(const RowMatrix& x, In y, Index epochs, Index batch, Random& random);
  /// The last hidden layer, normalised by the statistics that training saw.
  [[nodiscard]] RowMatrix features(const RowMatrix& x) const;

  /// A batch's mean cross-entropy, under its own statistics, and the gradient of that.
  double loss(const RowMatrix& x, In y, std::vector<double>& gradient);
  std::vector<double>& parameters() { return parameters_; }

 private:
  /// Its weights, gains and shifts follow each other in `parameters_`, from `first` on.
  struct Layer {
    Index inputs;
    Index first;
    std::vector<double> means;
    std::vector<double> variances;
  };
  [[nodiscard]] RowMatrix linear(const Layer& layer, const double* rows, Index count) const;
  /// Turns `values` into normalised ones, and gives the layer's output.
  RowMatrix activate(const Layer& layer, RowMatrix& values, In means, In variances) const;

  Index width_;
  std::vector<Layer> layers_;
  std::vector<double> parameters_;  ///< the readout's weights and bias are last
};

}  // namespace ermine
