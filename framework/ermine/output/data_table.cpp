#include <algorithm>
#include <cmath>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/output/data_table.hpp>

namespace ermine {
namespace {

void append_text(std::string& line, const std::string& text) {
  const bool formula = !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos &&
                       !parse_number(text);
  const bool needs_quotes = text.find_first_of(",;\t\"\r\n") != std::string::npos;
  if (needs_quotes) line += '"';
  if (formula) line += '\'';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  if (needs_quotes) line += '"';
}

void append_row(std::string& text, const DataTable& table, Index row) {
  for (const Column& column : table.columns) {
    if (!column.texts.empty()) {
      append_text(text, column.texts[row]);
    } else if (std::isfinite(column.numbers[row])) {
      std::array<char, 32> digits{};  // a double takes at most 24
      text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), column.numbers[row] + 0.0));
    }
    text += ',';
  }
  text.back() = '\n';
}

void put(std::vector<Column>& columns, Column added) {
  const auto same =
      std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.name == added.name; });
  (same != columns.end() ? *same : columns.emplace_back()) = std::move(added);
}

}  // namespace

std::string Column::brief(Index row) const {
  if (!texts.empty()) return texts[row];
  const double number = numbers[row];
  if (!std::isfinite(number)) return "";
  constexpr double largest_in_full = 1e12;  // longer whole numbers are easier to read with an exponent
  return number == std::round(number) && std::abs(number) < largest_in_full ? number_text(number)
                                                                            : fmt::format("{:.4g}", number);
}

const Column* DataTable::find(const std::string& column) const {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.name == column; });
  return found == columns.end() ? nullptr : &*found;
}

void DataTable::set(const std::string& column, In numbers) {
  put(columns, {column, {numbers.begin(), numbers.end()}});
}

void DataTable::set(const std::string& column, std::vector<std::string> texts) {
  put(columns, {column, {}, std::move(texts)});
}

DataTable DataTable::excerpt(const std::vector<Index>& chosen, const std::vector<std::string>& names) const {
  DataTable part{name};
  for (const std::string& wanted : names) {
    const Column* whole = find(wanted);
    if (whole == nullptr ||
        std::all_of(chosen.begin(), chosen.end(), [&](Index row) { return whole->brief(row).empty(); }))
      continue;
    Column& column = part.columns.emplace_back(Column{wanted});
    for (const Index row : chosen) {
      whole->texts.empty() ? column.numbers.push_back(whole->numbers[row])
                           : column.texts.push_back(whole->texts[row]);
    }
  }
  return part;
}

std::string to_csv(const DataTable& table) {
  constexpr Index block_rows = 4096;  // enough work to repay handing a block to a thread
  std::string text;
  for (const Column& column : table.columns) {
    append_text(text, column.name);
    text += &column == &table.columns.back() ? '\n' : ',';
  }
  std::vector<std::string> blocks((table.rows() + block_rows - 1) / block_rows);
  parallel_for(std::ssize(blocks), [&](Index block) {
    std::string lines;
    for (Index row = block * block_rows; row < std::min(table.rows(), (block + 1) * block_rows); ++row)
      append_row(lines, table, row);
    blocks[block] = std::move(lines);
  });
  // A tenth to spare, as later blocks may be longer than the first.
  if (!blocks.empty()) text.reserve(text.size() + blocks.size() * (blocks[0].size() * 11 / 10));
  for (std::string& block : blocks) text += std::exchange(block, {});
  return text;
}

std::string to_text(const DataTable& table) {
  std::vector<std::string> lines(table.rows() + 1);
  for (const Column& column : table.columns) {
    std::vector<std::string> cells{printable(column.name)};
    constexpr int widest_cell = 48;  // so that one long text does not push the other columns off the screen
    for (Index row = 0; row < table.rows(); ++row) cells.push_back(printable(column.brief(row), widest_cell));
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, cell.size());
    for (std::size_t k = 0; k < cells.size(); ++k) {
      lines[k] += fmt::format(fmt::runtime(column.texts.empty() ? "  {:>{}}" : "  {:<{}}"), cells[k], width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace ermine
