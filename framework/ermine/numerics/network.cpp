#include <algorithm>
#include <numeric>

#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/base/vector_math.hpp>
#include <ermine/numerics/lapack.hpp>
#include <ermine/numerics/network.hpp>

namespace ermine {
namespace {

/// The weight of the latest batch in the running means and variances; the usual choice.
constexpr double running_update = 0.1;
/// Adam's settings are those that Kingma and Ba (2015) recommend. Each update is 1 minus its decay.
constexpr double adam_step = 1e-3;
constexpr double adam_first_decay = 0.9;
constexpr double adam_second_decay = 0.999;
constexpr double adam_first_update = 0.1;
constexpr double adam_second_update = 0.001;
constexpr double adam_floor = 1e-8;

/// Batch normalisation adds this to each variance, so that a constant unit is not divided by zero.
constexpr double variance_floor = 1e-5;

/// result (m x n) = a b, each perhaps transposed, with k the shared size.
void multiply(bool turn_a, bool turn_b, Index m, Index n, Index k, const double* a, const double* b,
              double* result) {
  const auto size = [](Index value) { return static_cast<int>(value); };
  cblas_dgemm(CblasRowMajor, turn_a ? CblasTrans : CblasNoTrans, turn_b ? CblasTrans : CblasNoTrans, size(m),
              size(n), size(k), 1, a, size(turn_a ? m : k), b, size(turn_b ? k : n), 0, result, size(n));
}

/// The mean over rows of function(row, column), for each column.
template <class Function>
std::vector<double> column_means(Index rows, Index columns, const Function& function) {
  std::vector<double> means(columns);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) means[j] += function(i, j);
  }
  for (double& mean : means) mean /= static_cast<double>(rows);
  return means;
}

}  // namespace

Network::Network(Index inputs, Index width, Index hidden_layers, Random& random) : width_(width) {
  constexpr int parameter_copies = 5;  // the parameters, their gradient, Adam's two moments, and room to grow
  require_memory(
      parameter_copies * static_cast<double>(width) *
          (static_cast<double>(inputs) + static_cast<double>(width) * static_cast<double>(hidden_layers)),
      "", "the network");
  const auto add_uniform = [&](Index count, Index fan_in) {
    for (Index k = 0; k < count; ++k)
      parameters_.push_back((2 * random.uniform() - 1) / std::sqrt(static_cast<double>(fan_in)));
  };
  for (Index layer = 0; layer < hidden_layers; ++layer, inputs = width) {
    layers_.push_back(
        {inputs, std::ssize(parameters_), std::vector<double>(width, 0), std::vector<double>(width, 1)});
    add_uniform(width * inputs, inputs);  // a bias would be normalised away
    parameters_.insert(parameters_.end(), width, 1);
    parameters_.insert(parameters_.end(), width, 0);
  }
  add_uniform(width + 1, width);
}

RowMatrix Network::linear(const Layer& layer, const double* rows, Index count) const {
  RowMatrix values(count, width_);
  multiply(false, true, count, width_, layer.inputs, rows, &parameters_[layer.first], values.data());
  return values;
}

RowMatrix Network::activate(const Layer& layer, RowMatrix& values, In means, In variances) const {
  const double* gains = &parameters_[layer.first + width_ * layer.inputs];
  std::vector<double> scales(width_);
  for (Index j = 0; j < width_; ++j) scales[j] = 1 / std::sqrt(variances[j] + variance_floor);
  RowMatrix output(values.rows(), width_);
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < width_; ++j) {
      values(i, j) = (values(i, j) - means[j]) * scales[j];
      output(i, j) = std::max(0.0, gains[j] * values(i, j) + gains[width_ + j]);
    }
  }
  return output;
}

double Network::loss(const RowMatrix& x, In y, std::vector<double>& gradient) {
  const Index rows = x.rows();
  const auto count = static_cast<double>(rows);
  std::vector<RowMatrix> outputs{x};
  std::vector<RowMatrix> normalised;
  std::vector<std::vector<double>> variances;
  for (Layer& layer : layers_) {
    RowMatrix& values = normalised.emplace_back(linear(layer, outputs.back().data(), rows));
    const auto means = column_means(rows, width_, [&](Index i, Index j) { return values(i, j); });
    variances.push_back(
        column_means(rows, width_, [&](Index i, Index j) { return square(values(i, j) - means[j]); }));
    outputs.push_back(activate(layer, values, means, variances.back()));
    for (Index j = 0; j < width_; ++j) {
      layer.means[j] += running_update * (means[j] - layer.means[j]);
      layer.variances[j] += running_update * (variances.back()[j] * count / (count - 1) - layer.variances[j]);
    }
  }

  gradient.resize(parameters_.size());
  const Index readout = std::ssize(parameters_) - width_ - 1;
  std::fill(gradient.begin() + readout, gradient.end(), 0);
  RowMatrix pull(rows, width_);  // the loss's derivative in the current layer's output
  double sum = 0;
  for (Index i = 0; i < rows; ++i) {
    const In hidden = std::as_const(outputs.back()).row(i);
    const double z =
        std::inner_product(hidden.begin(), hidden.end(), &parameters_[readout], parameters_.back());
    const double slope = -y[i] * sigmoid(-y[i] * z) / count;
    sum += softplus(-y[i] * z);
    gradient.back() += slope;
    for (Index j = 0; j < width_; ++j) {
      gradient[readout + j] += slope * hidden[j];
      pull(i, j) = slope * parameters_[readout + j];
    }
  }
  for (Index k = std::ssize(layers_) - 1; k >= 0; --k) {
    const Layer& layer = layers_[k];
    const Index gains = layer.first + width_ * layer.inputs;
    const auto shifts = column_means(
        rows, width_, [&](Index i, Index j) { return pull(i, j) *= outputs[k + 1](i, j) > 0 ? 1 : 0; });
    const auto stretches =
        column_means(rows, width_, [&](Index i, Index j) { return pull(i, j) * normalised[k](i, j); });
    for (Index j = 0; j < width_; ++j) {
      gradient[gains + j] = count * stretches[j];
      gradient[gains + width_ + j] = count * shifts[j];
      const double scale = parameters_[gains + j] / std::sqrt(variances[k][j] + variance_floor);
      for (Index i = 0; i < rows; ++i)
        pull(i, j) = scale * (pull(i, j) - shifts[j] - normalised[k](i, j) * stretches[j]);
    }
    multiply(true, false, width_, layer.inputs, rows, pull.data(), outputs[k].data(), &gradient[layer.first]);
    if (k == 0) break;
    RowMatrix below(rows, width_);
    multiply(false, false, rows, width_, width_, pull.data(), &parameters_[layer.first], below.data());
    pull = std::move(below);
  }
  return sum / count;
}

void Network::train(const RowMatrix& x, In y, Index epochs, Index batch, Random& random) {
  std::vector<Index> order = index_range(x.rows());
  std::vector<double> gradient;
  std::vector<double> first_moments(parameters_.size());
  std::vector<double> second_moments(parameters_.size());
  const Index batches = std::max<Index>(1, x.rows() / batch);
  Progress progress("training the network", epochs * batches);
  for (Index step = 0; step < epochs * batches; ++step) {
    if (step % batches == 0) random.shuffle(order);
    const Index first = x.rows() * (step % batches) / batches;
    const std::vector<Index> rows(order.begin() + first,
                                  order.begin() + x.rows() * (step % batches + 1) / batches);
    std::vector<double> labels;
    for (const Index i : rows) labels.push_back(y[i]);
    loss(x.only(rows), labels, gradient);
    const double rate = adam_step / (1 - std::pow(adam_first_decay, step + 1));
    const double unbias = 1 / (1 - std::pow(adam_second_decay, step + 1));
    constexpr int block_parameters = 1 << 18;  // enough work to repay handing a block to a thread
    parallel_blocks(std::ssize(parameters_), block_parameters, [&](Index start, Index size) {
      for (Index k = start; k < start + size; ++k) {
        first_moments[k] += adam_first_update * (gradient[k] - first_moments[k]);
        second_moments[k] += adam_second_update * (square(gradient[k]) - second_moments[k]);
        parameters_[k] -= rate * first_moments[k] / (std::sqrt(unbias * second_moments[k]) + adam_floor);
      }
    });
    progress.advance(1);
  }
}

RowMatrix Network::features(const RowMatrix& x) const {
  require_memory(2 * static_cast<double>(x.rows()) * static_cast<double>(width_), "", "the network's features");
  RowMatrix all(x.rows(), width_);
  constexpr int block_rows = 512;  // enough for fast products, and the layers' outputs stay small
  parallel_blocks(x.rows(), block_rows, [&](Index first, Index size) {
    RowMatrix output;
    for (const Layer& layer : layers_) {
      RowMatrix values = linear(layer, output.empty() ? x.row(first).data() : output.data(), size);
      output = activate(layer, values, layer.means, layer.variances);
    }
    std::copy_n(output.data(), size * width_, all.row(first).data());
  });
  return all;
}

}  // namespace ermine
