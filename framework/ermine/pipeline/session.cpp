#include <ermine/base/threads.hpp>
#include <ermine/data/inflow.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/pipeline/session.hpp>
#include <ermine/pipeline/study.hpp>

namespace ermine {
namespace {

/// Stands in the spec for rows that the caller holds.
class InMemory : public PluginSource {
 public:
  explicit InMemory(const Registry& others) : others_(others) {}

  [[nodiscard]] std::unique_ptr<Plugin> create(const std::string& kind, Params& params) const override {
    struct Given : Design {
      [[nodiscard]] Dataset draw(const DrawRequest& /*request*/) const override { return {}; }
    };
    return kind == Design::kind ? std::make_unique<Given>() : others_.create(kind, params);
  }

 private:
  const Registry& others_;
};

Plan plan_in_memory(Value spec, const InMemory& plugins) {
  spec.set("design", "arrays");
  return {Spec(std::move(spec), step_names()), plugins};
}

}  // namespace

Session::Session(const std::vector<std::string>& plugin_folders)
    : plugins_(std::make_unique<Registry>(plugin_folders)) {}

Session::~Session() = default;

Results Session::run(Value spec) const {
  const ThreadScope threads;
  forget_pipes();
  return Plan(Spec(std::move(spec), step_names()), *plugins_).run(0);
}

Results Session::run(Value spec, Dataset data) const {
  const ThreadScope threads;
  const InMemory plugins(*plugins_);
  Plan plan = plan_in_memory(std::move(spec), plugins);
  if (plan.settings().labels() == Labels::binary && data.classes.empty()) data.classes = {"-1", "1"};
  return plan.run(std::make_shared<const Dataset>(std::move(data)));
}

bool Session::needs_two_classes(Value spec) const {
  return plan_in_memory(std::move(spec), InMemory(*plugins_)).settings().labels() == Labels::binary;
}

Results Session::study(const Value& spec, const std::vector<std::string>& overrides, const std::string& out,
                       bool overwrite) const {
  const ThreadScope threads;
  forget_pipes();
  const std::string name = spec.is_scalar() ? std::filesystem::path(spec.text).stem().string() : "study";
  const Study whole(read_spec(spec, overrides), *plugins_, name);
  OutputFolder folder(out.empty() ? "results/" + name : out, overwrite);
  if (spec.is_scalar()) folder.add_input(spec.text);
  return whole.run(folder);
}

}  // namespace ermine
