#include <ermine/model/plugin.hpp>

/// The lasso with one fault, chosen by a parameter.
class WrongPenalty : public ermine::ElasticPenalty {
 public:
  explicit WrongPenalty(ermine::Params& params)
      : ElasticPenalty({1, 0}), fault_(params.text("fault", "none", "which")) {}

  void prox(ermine::In w, double step, ermine::Out result) const override {
    ElasticPenalty::prox(w, fault_ == "prox" ? 1.1 * step : step, result);
  }
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    return ElasticPenalty::scaled(fault_ == "scaled" ? 1 : factor);
  }
  [[nodiscard]] std::optional<ermine::ElasticWeights> elastic() const override {
    return ermine::ElasticWeights{1, fault_ == "elastic" ? 1.0 : 0.0};
  }

 private:
  std::string fault_;
};

ERMINE_PLUGIN(WrongPenalty, "wrong on purpose")
