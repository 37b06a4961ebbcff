// A selector. It scores the candidates from what the host tells about them.
#include <ermine/model/plugin.hpp>

class LeastKnown : public ermine::Selector {
 public:
  void score(ermine::Candidates& candidates, ermine::Out result) const override {
    for (std::size_t k = 0; k < result.size(); ++k)
      result[k] = candidates.curvatures()[k] * candidates.reaches()[k];
  }
  [[nodiscard]] std::string reason() const override { return "it would have the highest leverage"; }
};

ERMINE_PLUGIN(LeastKnown, "the row that would have the highest leverage: a D-optimal design")
