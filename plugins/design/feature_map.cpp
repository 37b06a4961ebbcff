// Another design's rows, as the last hidden layer of a network that was trained on some of them.
#include <numeric>

#include <fmt/format.h>

#include <ermine/model/plugin.hpp>
#include <ermine/numerics/network.hpp>

namespace ermine {

class FeatureMap : public Design {
 public:
  explicit FeatureMap(Params& params)
      : where_(params.where("splits")),
        rows_(params.plugin<Design>("rows", "", "the design to map; its training and test rows are pooled")),
        splits_(params.reals(
            "splits", {0.2, 0.5, 0.1, 0.2}, non_negative,
            "rows for the network, reference, training and test: counts, or shares if there are not so many")),
        width_(params.integer("width", 1000, {1, 1e6}, "of each hidden layer")),
        layers_(params.integer("layers", 3, {2, 100}, "linear layers, the readout among them")),
        epochs_(params.integer("epochs", 10, {0, 1e6}, "passes of Adam")),
        batch_(params.integer("batch", 64, {2, infinity}, "rows in a step")) {
    if (splits_.size() != 4 || !(splits_[0] > 0 && splits_[2] > 0)) {
      params.refuse("splits", "'splits' needs four sizes",
                    "Give [network, reference, training, test], with the first and third above 0");
    }
  }

  [[nodiscard]] Dataset draw(const DrawRequest& request) const override {
    const Dataset inner = rows_->draw({request.seed, request.replicate, Labels::binary, request.intercept});
    if (inner.classes.empty())
      throw InputError(where_, "the network needs labels of two classes", "Name the 'positive' ones");
    const Index first_test = inner.train.x.rows();
    std::vector<Index> order = index_range(first_test + inner.test.x.rows());
    Random random(request.seed, "feature map", {request.replicate});
    random.shuffle(order);
    const double asked = std::accumulate(splits_.begin(), splits_.end(), 0.0);
    const auto available = static_cast<double>(order.size());
    constexpr int least_total_of_counts = 4;  // four sizes that add up to less must be shares
    const double scale = asked > available || asked < least_total_of_counts ? available / asked : 1;
    auto next = order.begin();
    const auto take = [&](int split) {
      Rows rows{RowMatrix(static_cast<Index>(splits_[split] * scale), inner.train.x.columns())};
      for (Index k = 0; k < rows.x.rows(); ++k, ++next) {
        const Rows& from = *next < first_test ? inner.train : inner.test;
        const Index i = *next < first_test ? *next : *next - first_test;
        std::copy_n(from.x.row(i).data(), rows.x.columns(), rows.x.row(k).data());
        rows.y.push_back(from.y[i]);
      }
      return rows;
    };

    const Rows seen = take(0);
    if (seen.y.size() < 2)
      throw InputError(where_, "the network would have fewer than two rows", "Give it a larger split");
    Network network(seen.x.columns(), width_, layers_ - 1, random);
    network.train(seen.x, seen.y, epochs_, batch_, random);
    Dataset data{.classes = inner.classes, .notes = inner.notes, .files = inner.files};
    for (int split = 1; Rows * rows : {&data.reference, &data.train, &data.test}) {
      *rows = take(split++);
      rows->x = network.features(rows->x);
    }
    if (scale != 1) {
      data.notes.push_back(fmt::format("the splits are scaled to the rows that there are: {}, {}, {} and {}",
                                       seen.y.size(), data.reference.y.size(), data.train.y.size(),
                                       data.test.y.size()));
    }
    return data;
  }
  void require_drawable() const override { rows_->require_drawable(); }

 private:
  std::string where_;
  std::shared_ptr<const Design> rows_;
  std::vector<double> splits_;
  Index width_;
  Index layers_;
  Index epochs_;
  Index batch_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::FeatureMap,
              "another design's rows through a trained ReLU network, in four disjoint splits")
