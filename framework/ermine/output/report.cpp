#include <boost/beast/core/detail/base64.hpp>
#include <fmt/format.h>

#include <ermine/output/report.hpp>

namespace ermine {
namespace {

constexpr const char* style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid #ddd }
p, li { max-width: 52rem; overflow-wrap: anywhere }
.scroll { overflow-x: auto; margin-bottom: 1.2rem }
table { border-collapse: collapse; font-size: .92rem; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .7rem; border-bottom: 1px solid #e4e4e4; text-align: left; white-space: nowrap }
.number { text-align: right }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1.5rem }
figure { margin: 0 } img { width: 100% } figcaption { font-size: .9rem; color: #555 }
pre { background: #f5f5f5; padding: 1rem; overflow-x: auto; font-size: .88rem }
)";

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char letter : text) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    special ? safe += fmt::format("&#{};", static_cast<int>(letter)) : safe += letter;
  }
  return safe;
}

std::string html_table(const DataTable& table) {
  std::string html = "<div class=scroll><table>";
  for (Index row = -1; row < table.rows(); ++row) {
    html += "<tr>";
    for (const Column& column : table.columns) {
      html +=
          fmt::format("<{0}{1}>{2}</{0}>", row < 0 ? "th" : "td", column.texts.empty() ? " class=number" : "",
                      escaped(row < 0 ? column.name : column.brief(row)));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string section(const std::string& heading, const std::string& body) {
  return body.empty() ? "" : "<h2>" + heading + "</h2>\n" + body;
}

/// What became of each column of the input file.
std::string html_columns(const Results& results) {
  constexpr Index most_shown = 200;  // keeps the page short; the table's own file has them all
  const auto table = std::ranges::find(results.tables, "columns", &DataTable::name);
  if (table == results.tables.end()) return "";
  const Index shown = std::min(table->rows(), most_shown);
  return html_table(table->excerpt(index_range(shown), {"name", "role", "kind", "missing", "reason"})) +
         (shown < table->rows() ? fmt::format("<p>columns.csv has all {}.</p>\n", table->rows()) : "");
}

/// As an image, an SVG's ids cannot collide with another's.
std::string html_figure(const Figure& figure, const std::string& svg) {
  namespace base64 = boost::beast::detail::base64;
  std::string encoded(base64::encoded_size(svg.size()), '\0');
  base64::encode(encoded.data(), svg.data(), svg.size());
  return fmt::format(
      "<figure><img alt=\"{0}\" src=\"data:image/svg+xml;base64,{1}\"><figcaption>{0}</figcaption></figure>\n",
      escaped(figure.caption), encoded);
}

}  // namespace

std::string report_page(const std::string& title, const Results& results,
                        const std::vector<std::string>& pictures, const std::string& spec) {
  const auto findings = [&](Finding::Rank rank) {
    std::string html;
    for (const Finding& finding : results.findings) {
      if (finding.rank == rank)
        html += "<p>" + escaped(finding.text) + "</p>\n" +
                (finding.table.rows() > 0 ? html_table(finding.table) : "");
    }
    return html;
  };
  std::string figures;
  for (std::size_t k = 0; k < pictures.size(); ++k) {
    if (!pictures[k].empty()) figures += html_figure(results.figures[k], pictures[k]);
  }
  std::string notes;
  for (const std::string& note : results.notes) notes += "<li>" + escaped(note) + "</li>\n";
  return fmt::format(
             "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
             "content=\"width=device-width\">\n"
             "<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n",
             escaped(title), style) +
         findings(Finding::Rank::answer) + section("Notes", notes.empty() ? "" : "<ul>" + notes + "</ul>\n") +
         section("Figures", figures.empty() ? "" : "<div class=figures>" + figures + "</div>\n") +
         section("In detail", findings(Finding::Rank::detail)) + section("Columns", html_columns(results)) +
         section("What was run", findings(Finding::Rank::setting) + "<pre>" + escaped(spec) + "</pre>\n") +
         "</html>\n";
}

}  // namespace ermine
