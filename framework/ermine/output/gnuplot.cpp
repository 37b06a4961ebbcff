#include <algorithm>
#include <array>
#include <cmath>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ermine/base/text.hpp>
#include <ermine/output/gnuplot.hpp>
#include <ermine/output/output_folder.hpp>

namespace ermine {
namespace {

/// A legend with more entries goes beside the plot.
constexpr int most_keys_above = 8;

using Style = Series::Style;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
std::string colour(int index) {
  constexpr std::array palette{"0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "000000", "999999"};
  return fmt::format("lc rgb '#{}'", palette.at(index % palette.size()));
}

/// gnuplot runs backticks inside double quotes, but takes single-quoted text as it is.
std::string literal(const std::string& text, bool is_format = false) {
  std::string safe = text.starts_with('\'') ? "' " : "'";
  constexpr int longest_text = 90;  // about what fits across a figure
  for (const char letter : printable(text, longest_text))
    safe.append(letter == '\'' || (is_format && letter == '%') ? 2 : 1, letter);
  return safe + "'";
}

std::string data_block(const Series& series, std::size_t index) {
  std::string block = fmt::format("$s{} << END\n", index);
  for (std::size_t k = 0; k < series.x.size(); ++k) {
    if (series.style == Style::heat && k > 0 && series.y[k] != series.y[k - 1]) block += '\n';
    for (const auto* column : {&series.x, &series.y, &series.low, &series.high, &series.value}) {
      block +=
          k < column->size() && std::isfinite((*column)[k]) ? fmt::format("{:.9g} ", (*column)[k]) : "NaN ";
    }
    block += '\n';
  }
  return block + "END\n";
}

std::string plot_clause(const Figure& figure, std::size_t index) {
  const Series& series = figure.series[index];
  const std::string look =
      colour(series.colour) + (series.label.empty() ? " notitle" : " title " + literal(series.label));
  const auto clause = [&](const std::string& how) { return fmt::format("$s{} using {} {}", index, how, look); };
  const bool with_bars =
      std::any_of(series.low.begin(), series.low.end(), [](double low) { return std::isfinite(low); });
  const auto is_bars = [](const Series& one) { return one.style == Style::bars; };
  constexpr double overlaid_opacity = 0.25;  // fainter, so that bars show through each other
  constexpr double lone_opacity = 0.45;
  switch (series.style) {
    case Style::line:
      return clause(series.x.size() > 1 ? "1:2 with lines lw 2" : "1:2 with points pt 6");
    case Style::guide:
      return clause("1:2 with lines lw 1.5 dt 2");
    case Style::points:
      return clause(with_bars ? "1:2:3:4 with yerrorbars pt 7 ps mark" : "1:2 with points pt 7 ps mark");
    case Style::cloud:
      return clause("1:2 with points pt 7 ps mark * 0.5");
    case Style::bars:
      return clause(fmt::format("1:2 with boxes fs transparent solid {} noborder",
                                std::count_if(figure.series.begin(), figure.series.end(), is_bars) > 1
                                    ? overlaid_opacity
                                    : lone_opacity));
    case Style::band:
      return fmt::format("$s{} using 1:3:4 with filledcurves fs transparent solid 0.2 noborder {} notitle, {}",
                         index, colour(series.colour), clause("1:2 with lines lw 2"));
    case Style::intervals:
      return clause("1:2:3:4 with xerrorbars pt 7 ps mark");
    default:
      return fmt::format("$s{} using 1:2:5 with pm3d notitle", index);
  }
}

/// Colours centred on zero where the values take both signs. Cells are drawn one by one, so a grid may be
/// uneven.
std::string heat_settings(const Figure& figure) {
  double low = 0;
  double high = 0;
  for (const double value : figure.series[0].value) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  constexpr double least_size = 1e-300;  // gnuplot needs a range that is not empty
  const double size = std::max(high, -low) + least_size;
  const char* palette = low == 0 ? "(0 '#FFFFFF', 1 '#FDD49E', 2 '#EF6548', 3 '#7F0000')"
                                 : "(-4 '#08306B', -1 '#6BAED6', 0 '#FFFFFF', 1 '#FB6A4A', 4 '#67000D')";
  return fmt::format(
      "set palette defined {}\nset cbrange [{}:{}]\nset cblabel {} offset 1\nset autoscale fix\nunset grid\n"
      "set view map\nset pm3d corners2color mean\nset ylabel offset -0.8\nset lmargin at screen 0.15\n"
      "set rmargin at screen 0.76\nset bmargin at screen 0.22\nset tmargin at screen 0.88\n"
      "set key at screen 0.46, 0.98 center top horizontal\n",
      palette, low == 0 ? 0 : -size, size, literal(figure.value_label));
}

std::string script(const Figure& figure) {
  const bool heat = figure.series[0].style == Style::heat;
  const auto labelled = std::count_if(figure.series.begin(), figure.series.end(),
                                      [](const Series& s) { return !s.label.empty(); });
  std::string text = fmt::format(
      "set encoding utf8\nset border 3\nset tics nomirror out scale 0.6\nset grid lc rgb '#E6E6E6' lt 1\n"
      "set key {} Left reverse samplen 2\nset errorbars 0.6\nset xlabel {}\nset ylabel {}\n",
      labelled > most_keys_above ? "outside right top" : "above", literal(figure.x_label),
      literal(figure.y_label));
  if (figure.log_x) text += "set logscale x\nset format x '%.3g'\n";
  if (figure.log_y) text += "set logscale y\nset format y '%.3g'\n";
  if (!std::isnan(figure.least_y)) text += fmt::format("set yrange [{}:*]\n", figure.least_y);
  if (figure.series[0].style == Style::bars) text += "set autoscale xfix\n";
  if (!figure.y_names.empty())
    text += fmt::format("set yrange [{}.5:-0.5]\nset ytics ()\n", figure.y_names.size() - 1);
  for (std::size_t k = 0; k < figure.y_names.size(); ++k) {
    constexpr int longest_name = 28;  // leaves most of the width to the plot
    text +=
        fmt::format("set ytics add ({} {})\n", literal(printable(figure.y_names[k], longest_name), true), k);
  }
  if (heat) text += heat_settings(figure);
  std::string plot = heat ? "splot " : "plot ";
  for (std::size_t k = 0; k < figure.series.size(); ++k) {
    text += data_block(figure.series[k], k);
    std::string clause = plot_clause(figure, k);
    if (heat && k > 0) clause.insert(clause.find(" with"), ":(0)");
    plot += (k > 0 ? ", " : "") + clause;
  }
  // Heights are in inches. The figure grows with a legend above it, and with the names on its axis.
  constexpr int keys_in_one_line = 3;
  constexpr double height_per_key = 0.15;
  const double legend = labelled > keys_in_one_line && labelled <= most_keys_above
                            ? height_per_key * static_cast<double>(labelled)
                            : 0;
  constexpr double plot_height = 3.6;
  constexpr double margins_height = 1.2;
  constexpr double height_per_name = 0.17;
  const double height = std::max(plot_height + legend,
                                 margins_height + height_per_name * static_cast<double>(figure.y_names.size()));
  const std::string file = "set output '" + figure.name;
  constexpr int svg_pixels_per_inch = 110;  // these keep the PDF's shape, which is 5.4 inches wide
  constexpr int png_pixels_per_inch = 200;
  return text +
         fmt::format(
             "set terminal svg size 600,{:.0f} dynamic noenhanced font 'sans-serif,14' background "
             "'white'\nmark = 0.6\n",
             svg_pixels_per_inch * height) +
         file + ".svg'\n" + plot + "\n" +
         fmt::format("set terminal pdfcairo size 5.4in,{}in noenhanced font 'sans,12'\nmark = 0.45\n", height) +
         file + ".pdf'\nreplot\n" +
         fmt::format(
             "set terminal pngcairo size 1080,{:.0f} noenhanced font 'sans,17' linewidth 1.6\nmark = 1.3\n",
             png_pixels_per_inch * height) +
         file + ".png'\nreplot\nunset output\n";
}

}  // namespace

std::string draw(const Figure& figure, const std::filesystem::path& folder) {
  std::string script_name = figure.name + ".gnuplot";
  write_file(folder / script_name, script(figure));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string program = "gnuplot";
  std::string no_user_settings = "--default-settings";
  std::array<char*, 4> arguments{program.data(), no_user_settings.data(), script_name.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  const bool started = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  if (started && waitpid(child, &status, 0) == child && status == 0) return "";
  for (const char* format : {".svg", ".pdf", ".png"}) std::filesystem::remove(folder / (figure.name + format));
  return started ? "gnuplot could not draw the figure " + figure.name + "; its script and data are in figures/"
                 : "gnuplot is not installed, so figures/ has only the figures' data and scripts";
}

}  // namespace ermine
