// A record in format 1 is its fields one after another, in the machine's byte order. A text or a list starts
// with its length in 64 bits.
#include <cstring>

#include <ermine/pipeline/format_one.hpp>

namespace ermine::format_one {
namespace {

constexpr std::size_t build_length = 32;  ///< two hashes of 16 digits

class RecordReader {
 public:
  explicit RecordReader(std::string_view record) : rest_(record) {}

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) throw ComputeError("a stored cell is damaged. Run its shard again");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  double number() { return fixed<double>(); }
  bool flag() { return fixed<std::uint8_t>() != 0; }
  std::string text() { return std::string(bytes(fixed<std::uint64_t>())); }

  template <class Item>
  std::vector<Item> list(Item (RecordReader::*read_item)()) {
    std::vector<Item> items;
    for (auto left = fixed<std::uint64_t>(); left > 0; --left) items.push_back((this->*read_item)());
    return items;
  }

  Value value() {
    using Kind = Value::Kind;
    static const std::vector<Kind> kinds{Kind::null, Kind::flag, Kind::number, Kind::text,
                                         Kind::word, Kind::list, Kind::map};
    Value read = Value::empty(kinds.at(fixed<std::uint32_t>()));
    read.number = number();
    read.text = text();
    read.key = text();
    read.items = list(&RecordReader::value);
    return read;
  }

  std::map<std::string, std::string> texts_by_name() {
    std::map<std::string, std::string> texts;
    for (const Value& item : value().items) texts[item.key] = item.text;
    return texts;
  }

  Comparison comparison() {
    Comparison read;
    read.quantity = text();
    read.sorted = list(&RecordReader::number);
    read.law.x = list(&RecordReader::number);
    read.law.cdf = list(&RecordReader::number);
    read.law_name = text();
    return read;
  }

  Curve curve() {
    Curve read;
    read.figure = text();
    read.x_label = text();
    read.y_label = text();
    read.result = text();
    read.label = text();
    read.baseline = flag();
    return read;
  }

 private:
  template <class Number>
  Number fixed() {
    Number read{};
    std::memcpy(&read, bytes(sizeof read).data(), sizeof read);
    return read;
  }

  std::string_view rest_;
};

}  // namespace

StoredCell read_record(const std::string& record) {
  RecordReader reader(record);
  StoredCell stored;
  stored.build = reader.bytes(build_length);
  stored.plugins = reader.texts_by_name();
  stored.cell.status = reader.text();
  stored.cell.bad_input = reader.flag();
  stored.cell.inputs = reader.value();
  stored.cell.values = reader.value();
  stored.cell.headlines = reader.list(&RecordReader::text);
  stored.cell.notes = reader.list(&RecordReader::text);
  stored.cell.comparisons = reader.list(&RecordReader::comparison);
  stored.cell.curves = reader.list(&RecordReader::curve);
  stored.tables = reader.texts_by_name();
  return stored;
}

}  // namespace ermine::format_one
