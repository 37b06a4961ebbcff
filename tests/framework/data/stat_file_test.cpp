#include <filesystem>
#include <fstream>

#include <doctest/doctest.h>
#include <readstat.h>
#include <unistd.h>

#include <ermine/data/table.hpp>

namespace ermine::testing {
namespace {

struct StatFormat {
  const char* name;
  readstat_error_t (*begin)(readstat_writer_t*, void*, long);
  const char* date_format;
  double new_year_2020;  ///< as the format counts time
  bool has_labels;
};

/// Two rows of a dose (one missing), a date, a labelled arm and a word.
std::string write_stat_file(const StatFormat& format) {
  std::string bytes;
  readstat_writer_t* writer = readstat_writer_init();
  readstat_set_data_writer(writer, [](const void* data, std::size_t size, void* into) {
    static_cast<std::string*>(into)->append(static_cast<const char*>(data), size);
    return static_cast<ssize_t>(size);
  });
  const bool stata = format.begin == readstat_begin_writing_dta;
  readstat_variable_t* dose = readstat_add_variable(writer, "dose", READSTAT_TYPE_DOUBLE, 8);
  readstat_variable_t* day = readstat_add_variable(writer, "day", READSTAT_TYPE_DOUBLE, 8);
  readstat_variable_t* arm = readstat_add_variable(writer, "arm", READSTAT_TYPE_DOUBLE, 8);
  readstat_variable_t* site = readstat_add_variable(writer, "site", READSTAT_TYPE_STRING, 8);
  readstat_variable_set_format(day, format.date_format);
  if (format.has_labels) {
    readstat_label_set_t* labels =
        readstat_add_label_set(writer, stata ? READSTAT_TYPE_INT32 : READSTAT_TYPE_DOUBLE, "arms");
    for (const auto& [code, label] : {std::pair{1, "placebo"}, {2, "drug"}})
      stata ? readstat_label_int32_value(labels, code, label)
            : readstat_label_double_value(labels, code, label);
    readstat_variable_set_label_set(arm, labels);
  }
  const bool spss = format.begin == readstat_begin_writing_sav;
  if (spss) readstat_variable_add_missing_double_value(dose, 99);
  REQUIRE(format.begin(writer, &bytes, 2) == READSTAT_OK);
  for (const int i : {0, 1}) {
    readstat_begin_row(writer);
    if (i == 0 || spss) {
      readstat_insert_double_value(writer, dose, i == 0 ? 2.5 : 99);
    } else {
      readstat_insert_tagged_missing_value(writer, dose, stata ? 'a' : 'A');
    }
    readstat_insert_double_value(writer, day, format.new_year_2020);
    readstat_insert_double_value(writer, arm, 1 + i);
    readstat_insert_string_value(writer, site, i == 0 ? "north" : "west");
    readstat_end_row(writer);
  }
  REQUIRE(readstat_end_writing(writer) == READSTAT_OK);
  readstat_writer_free(writer);
  return bytes;
}

}  // namespace

TEST_CASE("files of Stata, SPSS and SAS keep their missing codes, dates and labels") {
  using Texts = std::vector<std::string>;
  const std::string path = std::filesystem::temp_directory_path() / ("ermine_stat_" + std::to_string(getpid()));
  for (const StatFormat& format : {StatFormat{"dta", readstat_begin_writing_dta, "%td", 21915, true},
                                   {"sav", readstat_begin_writing_sav, "DATE11", 13797216000, true},
                                   {"sas7bdat", readstat_begin_writing_sas7bdat, "DATE", 21915, false},
                                   {"xpt", readstat_begin_writing_xport, "DATE9", 21915, false}}) {
    INFO(std::string(format.name));
    std::ofstream(path, std::ios::binary) << write_stat_file(format);
    const auto table = read_table(path);
    CHECK(table->names == Texts{"dose", "day", "arm", "site"});
    CHECK(table->texts(0) == Texts{"2.5", ""});
    CHECK(table->texts(1) == Texts{"2020-01-01", "2020-01-01"});
    CHECK(table->texts(2) == (format.has_labels ? Texts{"placebo", "drug"} : Texts{"1", "2"}));
    CHECK(table->texts(3) == Texts{"north", "west"});
    CHECK(read_table(path, {.numeric = {"arm"}})->texts(2) == Texts{"1", "2"});
  }
  std::filesystem::remove(path);
}

}  // namespace ermine::testing
