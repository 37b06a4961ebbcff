#include <map>

#include <ermine/base/text.hpp>
#include <ermine/model/plugin.hpp>

namespace ermine {

class GroupLasso : public Penalty {
 public:
  explicit GroupLasso(Params& params)
      : where_(params.where()),
        lambda_(params.real("lambda", 0.1, positive, "strength, beside the mean loss")),
        size_(params.integer("size", 5, {1, infinity},
                             "groups are runs of this many features; the last may be shorter")) {
    std::map<std::string, std::size_t> numbers;
    for (const std::string& name : params.texts("groups", "or else a group's name for each feature")) {
      groups_.push_back(numbers.try_emplace(name, numbers.size()).first->second);
    }
  }

  [[nodiscard]] double value(In w) const override {
    double sum = 0;
    for (const Group& group : summarise(w, w)) sum += group.strength * group.length;
    return sum;
  }

  void prox(In w, double step, Out result) const override {
    const std::vector<Group> groups = summarise(w, w);
    for (std::size_t j = 0; j < w.size(); ++j) result[j] = groups[group_of(j)].kept(step) * w[j];
  }

  // In a group that stays, kept I + (1 - kept) w w' / |w|^2.
  void prox_derivative(In w, double step, In direction, Out result) const override {
    const std::vector<Group> groups = summarise(w, direction);
    for (std::size_t j = 0; j < w.size(); ++j) {
      const Group& group = groups[group_of(j)];
      const double kept = group.kept(step);
      result[j] = kept > 0 ? kept * direction[j] + (1 - kept) * w[j] * group.product / square(group.length) : 0;
    }
  }

  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    auto copy = std::make_unique<GroupLasso>(*this);
    copy->lambda_ *= factor;
    return copy;
  }

 private:
  struct Group {
    double strength = 0;  ///< lambda times the root of its size
    double length = 0;
    double product = 0;

    [[nodiscard]] double kept(double step) const {
      return length > step * strength ? 1 - step * strength / length : 0;
    }
  };

  [[nodiscard]] std::size_t group_of(std::size_t j) const { return groups_.empty() ? j / size_ : groups_[j]; }

  [[nodiscard]] std::vector<Group> summarise(In w, In other) const {
    if (!groups_.empty() && groups_.size() != w.size()) {
      throw InputError(where_,
                       "'groups' names " + count_of(std::ssize(groups_), "feature") + ", and there are " +
                           std::to_string(w.size()),
                       "Give one for each line of coefficients.csv but the intercept");
    }
    std::vector<Group> groups(groups_.empty() ? (w.size() + size_ - 1) / size_ : w.size());
    for (std::size_t j = 0; j < w.size(); ++j) {
      Group& group = groups[group_of(j)];
      group.strength += 1;
      group.length += square(w[j]);
      group.product += w[j] * other[j];
    }
    for (Group& group : groups)
      group = {lambda_ * std::sqrt(group.strength), std::sqrt(group.length), group.product};
    return groups;
  }

  std::string where_;
  double lambda_;
  std::size_t size_;
  std::vector<std::size_t> groups_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::GroupLasso, "lambda times the sum over groups of sqrt(size) |w_group|")
