// The parts of a workbook are those of ECMA-376 (Office Open XML), part 1, section 18.
#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <pugixml.hpp>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/csv.hpp>
#include <ermine/data/time_spelling.hpp>
#include <ermine/data/workbook.hpp>

namespace ermine {
namespace {

constexpr Index most_rows = 1048576;
constexpr Index most_columns = 16384;
/// Parsed XML takes about five times its own size.
constexpr double xml_growth = 6;

[[noreturn]] void refuse_damage(const std::string& where) {
  throw InputError(where, "the workbook is damaged", "Open it in a spreadsheet, and save it again");
}

/// Writers differ in the prefixes that they give to namespaces.
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node node : parent.children()) {
    if (local_name(node.name()) == name) found.push_back(node);
  }
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

/// An XML file of the archive; empty if there is none.
class Part {
 public:
  Part(const ZipArchive& zip, const std::string& name) {
    if (!zip.has(name)) return;
    text_ = zip.content(name);
    require_memory(xml_growth * static_cast<double>(text_.size()) / sizeof(double), zip.path(), "the workbook");
    if (!document_.load_buffer_inplace(text_.data(), text_.size(),
                                       pugi::parse_default | pugi::parse_ws_pcdata_single))
      refuse_damage(zip.path());
  }
  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

 private:
  std::string text_;
  pugi::xml_document document_;
};

/// Plain text, or runs of formatted text.
std::string rich_text(pugi::xml_node item) {
  std::string text = child(item, "t").child_value();
  for (const pugi::xml_node run : children(item, "r")) text += child(run, "t").child_value();
  return text;
}

/// What a cell's number format says about its meaning.
struct Style {
  bool date = false;
  bool clock = false;
  std::size_t padded_width = 0;  ///< of a format such as 00000, which shows codes with leading zeros
};

Style style_of_code(std::string_view code) {
  if (code.size() > 1 && code.find_first_not_of('0') == std::string_view::npos)
    return {.padded_width = code.size()};
  std::string letters;  // outside quotes, brackets and escapes
  for (std::size_t k = 0; k < code.size(); ++k) {
    if (code[k] == '"' || code[k] == '[') {
      k = std::min(code.find(code[k] == '"' ? '"' : ']', k + 1), code.size());
    } else if (code[k] == '\\' || code[k] == '_' || code[k] == '*') {
      ++k;
    } else {
      letters += code[k];
    }
  }
  return {letters.find_first_of("dyDY") != std::string::npos, letters.find(':') != std::string::npos};
}

/// The formats that have numbers and no code in the file: section 18.8.30.
Style built_in_style(int id) {
  const auto within = [&](int first, int last) { return id >= first && id <= last; };
  return {within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58),
          within(18, 21) || within(32, 35) || within(45, 47)};
}

struct Place {
  Index row = 0;  ///< both from 0
  Index column = 0;
};

/// Of a reference such as AB12.
Place place_of(std::string_view reference, const std::string& where) {
  Index column = 0;
  for (; !reference.empty() && reference[0] >= 'A' && reference[0] <= 'Z' && column <= most_columns;
       reference.remove_prefix(1))
    column = 26 * column + reference[0] - 'A' + 1;
  const double row = parse_number(reference).value_or(0);
  if (column < 1 || column > most_columns || row < 1 || row > most_rows) refuse_damage(where);
  return {static_cast<Index>(row) - 1, column - 1};
}

/// The texts of a sheet's cells, by row.
using Grid = std::vector<std::vector<std::string>>;

class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;
    bool hidden;
  };

  Workbook(const ZipArchive& zip, char decimal) : zip_(zip), decimal_(decimal) {
    list_sheets();
    const Part strings(zip, "xl/sharedStrings.xml");
    for (const pugi::xml_node item : children(strings.root(), "si")) strings_.push_back(rich_text(item));
    const Part styles(zip, "xl/styles.xml");
    std::map<int, Style> custom;
    for (const pugi::xml_node format : children(child(styles.root(), "numFmts"), "numFmt"))
      custom[format.attribute("numFmtId").as_int()] = style_of_code(format.attribute("formatCode").value());
    for (const pugi::xml_node style : children(child(styles.root(), "cellXfs"), "xf")) {
      const int id = style.attribute("numFmtId").as_int();
      styles_.push_back(custom.contains(id) ? custom[id] : built_in_style(id));
    }
  }

  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }

  [[nodiscard]] Grid cells(const Sheet& sheet) const {
    const Part part(zip_, sheet.part);
    Grid grid;
    Index next_row = 0;
    std::size_t width = 0;
    double bytes = 0;
    for (const pugi::xml_node row : children(child(part.root(), "sheetData"), "row")) {
      const Index i = row.attribute("r").as_int(static_cast<int>(next_row) + 1) - Index{1};
      if (i < 0 || i >= most_rows) refuse_damage(zip_.path());
      next_row = i + 1;
      Index j = -1;
      for (const pugi::xml_node cell : children(row, "c")) {
        j = cell.attribute("r").empty() ? j + 1 : place_of(cell.attribute("r").value(), zip_.path()).column;
        std::string text = text_of(cell, sheet);
        if (text.empty()) continue;
        if (i >= std::ssize(grid)) grid.resize(i + 1);
        width = std::max<std::size_t>(width, j + 1);
        bytes += static_cast<double>(text.size());
        require_memory(5 * static_cast<double>(grid.size() * width) + bytes / 2, zip_.path(), "the sheet");
        if (j >= std::ssize(grid[i])) grid[i].resize(j + 1);
        grid[i][j] = std::move(text);
      }
    }
    for (const pugi::xml_node merged : children(child(part.root(), "mergeCells"), "mergeCell"))
      fill_down(merged.attribute("ref").value(), grid);
    return grid;
  }

 private:
  void list_sheets() {
    const Part book(zip_, "xl/workbook.xml");
    const Part relations(zip_, "xl/_rels/workbook.xml.rels");
    counts_from_1904_ = child(book.root(), "workbookPr").attribute("date1904").as_bool();
    for (const pugi::xml_node sheet : children(child(book.root(), "sheets"), "sheet")) {
      const auto is_id = [](pugi::xml_attribute attribute) { return local_name(attribute.name()) == "id"; };
      const std::string target = relations.root()
                                     .find_child_by_attribute("Id", sheet.find_attribute(is_id).value())
                                     .attribute("Target")
                                     .value();
      sheets_.push_back({sheet.attribute("name").value(),
                         target.starts_with('/') ? target.substr(1) : "xl/" + target,
                         std::string_view(sheet.attribute("state").as_string("visible")) != "visible"});
    }
  }

  /// A cell that is merged over several rows holds for each of them.
  void fill_down(std::string_view range, Grid& grid) const {
    const Place first = place_of(range.substr(0, range.find(':')), zip_.path());
    const Place last = place_of(range.substr(range.find(':') + 1), zip_.path());
    if (first.row >= std::ssize(grid) || first.column >= std::ssize(grid[first.row])) return;
    for (Index i = first.row + 1; i <= last.row && i < std::ssize(grid); ++i) {
      if (grid[i].empty()) continue;
      if (first.column >= std::ssize(grid[i])) grid[i].resize(first.column + 1);
      grid[i][first.column] = grid[first.row][first.column];
    }
  }

  [[nodiscard]] std::string text_of(pugi::xml_node cell, const Sheet& sheet) const {
    const std::string_view type = cell.attribute("t").value();
    if (type == "inlineStr") return rich_text(child(cell, "is"));
    const pugi::xml_text value = child(cell, "v").text();
    if (value.empty() && type != "str" && !child(cell, "f").empty()) {
      throw InputError(fmt::format("{} ({}), cell {}", zip_.path(), printable(sheet.name),
                                   printable(cell.attribute("r").value())),
                       "the formula has no stored value",
                       "Open the workbook in a spreadsheet, and save it again");
    }
    if (value.empty()) return "";
    if (type == "s") {
      if (value.as_uint() >= strings_.size()) refuse_damage(zip_.path());
      return strings_[value.as_uint()];
    }
    if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
    const auto number = type.empty() || type == "n" ? parse_number(value.get()) : std::nullopt;
    const std::size_t style = cell.attribute("s").as_uint();
    return number ? shown(*number, style < styles_.size() ? styles_[style] : Style()) : value.get();
  }

  [[nodiscard]] std::string shown(double number, const Style& style) const {
    // Days from each system's day 0 to 1970. The 1900 system counts a 29 February 1900 as its day 60.
    constexpr double days_from_1904 = 24107;
    const double days_from_1900 = number < 60 ? 25568 : 25569;
    if (style.date) return time_text(number - (counts_from_1904_ ? days_from_1904 : days_from_1900));
    if (style.clock) return clock_text(number);
    std::string text = number_text(number);
    if (text.size() < style.padded_width && text.find_first_not_of("0123456789") == std::string::npos)
      text.insert(0, std::min(style.padded_width, most_exact_digits) - std::min(text.size(), most_exact_digits),
                  '0');
    std::replace(text.begin(), text.end(), '.', decimal_);
    return text;
  }

  const ZipArchive& zip_;
  char decimal_;
  bool counts_from_1904_ = false;
  std::vector<Sheet> sheets_;
  std::vector<std::string> strings_;
  std::vector<Style> styles_;
};

/// One line for each row, so that a line's number in a message is the row's number in the sheet.
std::string as_tabbed_text(Grid grid) {
  std::size_t width = 0;
  for (const auto& row : grid) width = std::max(width, row.size());
  std::string text;
  for (std::vector<std::string>& row : grid) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const bool quoted =
          row[j].starts_with('"') || row[j].starts_with(' ') || row[j].find('\t') != std::string::npos;
      if (j > 0) text += '\t';
      if (quoted) text += '"';
      for (const char letter : row[j]) {
        text += letter == '\n' || letter == '\r' ? ' ' : letter;
        if (quoted && letter == '"') text += '"';
      }
      if (quoted) text += '"';
    }
    if (!row.empty()) text.append(width - row.size(), '\t');
    text += '\n';
    row = {};
  }
  return text;
}

bool names_column(const Grid& grid, const std::string& name) {
  constexpr Index header_rows = 20;  // room for titles above the header
  const auto is_it = [wanted = lower_case(name)](const std::string& cell) {
    return lower_case(trim(cell)) == wanted;
  };
  return !name.empty() &&
         std::any_of(grid.begin(), grid.begin() + std::min(header_rows, std::ssize(grid)),
                     [&](const auto& row) { return std::any_of(row.begin(), row.end(), is_it); });
}

struct FilledSheet {
  std::string name;
  Grid grid;
};

FilledSheet choose_sheet(const Workbook& book, const std::string& path, const ReadOptions& options) {
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : book.sheets()) {
    if (sheet.name == options.sheet) return {sheet.name, book.cells(sheet)};
    names.push_back(sheet.name);
  }
  if (!options.sheet.empty())
    throw InputError(path, "the workbook has no sheet " + in_quotes(options.sheet),
                     suggest(options.sheet, names));
  std::vector<FilledSheet> filled;
  for (const Workbook::Sheet& sheet : book.sheets()) {
    Grid grid = sheet.hidden ? Grid() : book.cells(sheet);
    if (!grid.empty()) filled.push_back({sheet.name, std::move(grid)});
  }
  if (filled.empty()) throw InputError(path, "the workbook is empty", "Check that this is the right file");
  if (filled.size() > 1)
    std::erase_if(filled, [&](const FilledSheet& sheet) { return !names_column(sheet.grid, options.target); });
  if (filled.size() != 1)
    throw InputError(path, "it is not clear which sheet holds the table",
                     "Choose one with --sheet: " + join(names));
  return std::move(filled[0]);
}

}  // namespace

bool is_workbook(const ZipArchive& zip) { return zip.has("xl/workbook.xml"); }

std::unique_ptr<Table> read_workbook(const ZipArchive& zip, const ReadOptions& options) {
  ReadOptions layout = options;
  layout.separator = "\t";
  if (layout.decimal.empty()) layout.decimal = layout.thousands == "." ? "," : ".";
  const Workbook book(zip, layout.decimal[0]);
  FilledSheet sheet = choose_sheet(book, zip.path(), options);
  // The first empty line keeps a first cell from passing for the signature of a compressed file.
  ByteSource text(fmt::format("{} ({})", zip.path(), printable(sheet.name)),
                  "\n" + as_tabbed_text(std::move(sheet.grid)));
  std::string first_line;
  text.read(first_line, 1);
  std::unique_ptr<Table> table = read_csv(text, layout);
  table->typed = true;
  if (options.sheet.empty() && book.sheets().size() > 1)
    table->notes.push_back(
        fmt::format("{}: read the sheet {}; --sheet chooses another", zip.path(), in_quotes(sheet.name)));
  return table;
}

}  // namespace ermine
