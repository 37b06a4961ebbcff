#include <ermine/pipeline/file_spec.hpp>
#include <ermine/pipeline/plan.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {

Spec spec_for_file(const std::string& path, const std::string& steps) {
  const Origin origin{"the command line", "."};
  Spec spec(parse_yaml("{design: file, penalty: ridge, steps: " + steps + "}", origin), step_names());
  Value file(path);
  file.origin = origin;
  spec.set("design.path", file);
  return spec;
}

RunOptions choose_loss(Spec& spec, const PluginSource& plugins) {
  if (spec.find("loss") != nullptr) return {};
  spec.set("loss", "square");
  Spec single = spec;
  for (const Value& item : spec.tree().items) {
    const std::vector<std::string> keys = Plan::keys();
    if (std::find(keys.begin(), keys.end(), item.key) == keys.end()) single.set(item.key, {});
  }
  single.set("steps", "fit");
  const bool unlabelled = spec.find("suggest") != nullptr;
  const Plan plan(single, plugins);
  DrawRequest request = plan.request(0);
  request.two_values_are_classes = true;
  request.keep_unlabelled = unlabelled;
  auto data = std::make_shared<const Dataset>(plan.settings().design->draw(request));
  if (data->classes.empty()) {
    const std::vector<double>& y = data->train.y;
    const bool codes = std::all_of(y.begin(), y.end(), [](double label) {
      return std::isnan(label) || (label == std::round(label) && std::abs(label) <= 10);
    });
    return {data, std::string("The target is a quantity, so the loss is square; --loss changes that.") +
                      (codes ? " If its few whole numbers are classes, name the positive ones with --positive."
                             : "")};
  }
  spec.set("loss", "logistic");
  return {data, "The target has two classes, so the loss is logistic; --loss changes that."};
}

}  // namespace ermine
