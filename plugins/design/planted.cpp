// Real rows with simulated labels, to see how intervals do where the truth is known.
#include <ermine/base/random.hpp>
#include <ermine/data/beta_choice.hpp>
#include <ermine/model/plugin.hpp>

namespace ermine {

class Planted : public Design {
 public:
  explicit Planted(Params& params)
      : rows_(params.plugin<Design>("rows", "", "the design whose features are used")),
        law_(read_label_law(params)),
        beta_(params) {}

  [[nodiscard]] Dataset draw(const DrawRequest& request) const override {
    DrawRequest inner{request.seed, request.replicate, Labels::real, request.intercept};
    inner.penalised = false;  // with a column for every level, the planted coefficients could not be recovered
    Dataset data = rows_->draw(inner);
    const RowMatrix& x = data.train.x;
    // beta is drawn for standardised features.
    std::vector<double> beta = beta_.draw(x.columns(), request);
    double offset = 0;
    for (Index j = 0; j < x.columns(); ++j) {
      double mean = 0;
      double variance = 0;
      for (Index i = 0; i < x.rows(); ++i) mean += (x(i, j) - x(0, j)) / static_cast<double>(x.rows());
      for (Index i = 0; i < x.rows(); ++i)
        variance += square(x(i, j) - x(0, j) - mean) / static_cast<double>(x.rows());
      beta[j] = variance > 0 ? beta[j] / std::sqrt(variance) : 0;
      offset -= request.intercept ? beta[j] * (mean + x(0, j)) : 0;
    }
    Random random(request.seed, "planted labels", {request.replicate});
    for (Rows* rows : {&data.train, &data.test}) {
      for (Index i = 0; i < rows->x.rows(); ++i) {
        double signal = offset;
        for (Index j = 0; j < x.columns(); ++j) signal += rows->x(i, j) * beta[j];
        rows->y[i] = law_->label(signal, random.normal());
      }
    }
    data.classes =
        law_->labels() == Labels::binary ? std::vector<std::string>{"-1", "1"} : std::vector<std::string>();
    data.input_labels.clear();
    data.truth.reset();
    data.planted_beta = std::move(beta);
    return data;
  }
  void require_drawable() const override { rows_->require_drawable(); }

 private:
  std::shared_ptr<const Design> rows_;
  std::shared_ptr<const LabelLaw> law_;
  BetaChoice beta_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Planted, "another design's features, with labels simulated from known coefficients")
