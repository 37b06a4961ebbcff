#include <ermine/model/plugin.hpp>

namespace ermine {

class Oracle : public Selector {
 public:
  explicit Oracle(Params& params)
      : shortlist_(
            params.integer("shortlist", 500, {1, infinity}, "random rows that are tried in each round")) {}

  void score(Candidates& candidates, Out result) const override { candidates.error_drops(result); }
  [[nodiscard]] SelectorTraits traits() const override {
    return {.shortlist = shortlist_, .sees_labels = true};
  }

 private:
  Index shortlist_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Oracle,
              "sees the labels and the test error, and takes the row that lowers it most; for simulations")
