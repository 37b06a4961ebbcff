// ermine from C++, without YAML: exact leave-one-out on rows in memory.
#include <cmath>
#include <cstdio>

#include <ermine/pipeline/session.hpp>

int main() {
  ermine::Dataset data;
  data.train.x = ermine::RowMatrix(50, 2);
  for (int i = 0; i < 50; ++i) {
    data.train.x(i, 0) = std::sin(i);
    data.train.x(i, 1) = std::cos(3 * i);
    data.train.y.push_back(2 * std::sin(i) + (i == 7 ? 5 : 0));
  }
  ermine::Value spec;
  spec.set("loss", "square");
  spec.entry("penalty").set("name", "ridge");
  spec.entry("penalty").set("lambda", 0.01);
  spec.set("steps", "loo");

  ermine::Results results = ermine::Session().run(spec, std::move(data));
  std::printf("dfbeta of the outlier: %g\n", results.table("samples").find("dfbeta")->numbers[7]);
}
