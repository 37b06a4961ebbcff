#include <doctest/doctest.h>

#include <ermine/base/error.hpp>
#include <ermine/pipeline/stored_cell.hpp>

namespace ermine {

TEST_CASE("a stored cell keeps every digit and every byte") {
  StoredCell stored{"build", {{"ridge", "hash"}}};
  stored.cell.status = "ok";
  stored.cell.values.set("tiny", 5e-324);
  stored.cell.values.set("third", 1.0 / 3);
  stored.cell.values.set("undefined", undefined);
  stored.cell.values.set("flag", true);
  stored.cell.comparisons.push_back({"influence", {-infinity, 0.1, 1e300}});
  stored.cell.curves.push_back({"figure", "x", "y", "select.error_at", "label", true});
  stored.tables["samples"] = std::string("not UTF-8: \xff, and a \0", 21);

  const StoredCell read = read_cell_record(to_record(stored));
  CHECK(read.cell.values.show() == stored.cell.values.show());
  CHECK(read.cell.comparisons.at(0).sorted == stored.cell.comparisons[0].sorted);
  CHECK(read.cell.curves.at(0).baseline);
  CHECK(read.tables == stored.tables);
  CHECK(to_record(read) == to_record(stored));
}

TEST_CASE("a stored cell of a later format is refused") {
  const std::string format_99 = std::string("\xa1\x66") + "format\x18\x63";  // CBOR for {"format": 99}
  CHECK_THROWS_AS(read_cell_record(format_99), InputError);
}

}  // namespace ermine
