#include <algorithm>
#include <map>

#include <readstat.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/stat_file.hpp>
#include <ermine/data/stored_table.hpp>
#include <ermine/data/time_spelling.hpp>

namespace ermine {
namespace {

using namespace std::string_view_literals;

using Parse = readstat_error_t (*)(readstat_parser_t*, const char*, void*);

/// Before version 117, a .dta file has no signature: it starts with its version, its byte order and a 1.
bool is_old_stata(std::string_view start) {
  return start.size() > 3 && start[0] >= 104 && start[0] <= 115 && (start[1] == 1 || start[1] == 2) &&
         start[2] == 1;
}

Parse parser_for(ByteSource& source) {
  const std::string_view start = source.peek(32);
  if (start.starts_with("<stata_dta>") || is_old_stata(start)) return readstat_parse_dta;
  if (start.starts_with("$FL2") || start.starts_with("$FL3")) return readstat_parse_sav;
  if (start.starts_with("\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60"sv)) return readstat_parse_sas7bdat;
  return start.starts_with("HEADER RECORD*******LIB") ? readstat_parse_xport : nullptr;
}

/// How a column counts time: from `epoch`, in days from 1970, and with so many steps in a day.
struct TimeScale {
  double epoch;
  double steps_a_day;
};

constexpr double year_1960 = -3653;
constexpr double gregorian_reform = -141428;  // 14 October 1582

/// These programs store a date as a number, and only its display format says that it is one.
std::optional<TimeScale> time_scale(const char* display, Parse parse) {
  const std::string format = lower_case(display != nullptr ? display : "");
  const auto starts = [&](std::initializer_list<const char*> prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](const char* prefix) { return format.starts_with(prefix); });
  };
  if (parse == readstat_parse_dta) {
    if (starts({"%td", "%-td", "%d"})) return TimeScale{year_1960, 1};
    if (starts({"%tc", "%-tc"})) return TimeScale{year_1960, 1000 * seconds_a_day};
  } else if (parse == readstat_parse_sav) {
    if (starts({"date", "adate", "edate", "sdate", "jdate", "ymdhms", "moyr"}))
      return TimeScale{gregorian_reform, seconds_a_day};
  } else {
    if (starts({"datetime", "e8601dt"})) return TimeScale{year_1960, seconds_a_day};
    if (starts({"date", "yymmdd", "mmddyy", "ddmmyy", "e8601da", "monyy"})) return TimeScale{year_1960, 1};
  }
  return std::nullopt;
}

class StatReader {
 public:
  StatReader(ByteSource& source, const ReadOptions& options)
      : parse_(parser_for(source)),
        options_(options),
        table_(std::make_unique<StoredTable>(source.path(), std::vector<std::string>())) {
    source.read(bytes_);
  }

  std::unique_ptr<Table> read() && {
    const std::unique_ptr<readstat_parser_t, decltype(&readstat_parser_free)> parser(readstat_parser_init(),
                                                                                     readstat_parser_free);
    read_from_memory(parser.get());
    set_handlers(parser.get());
    if (!options_.encoding.empty())
      readstat_set_file_character_encoding(parser.get(), options_.encoding.c_str());
    const readstat_error_t error = parse_(parser.get(), "", this);
    if (failure_) std::rethrow_exception(failure_);
    if (error != READSTAT_OK) {
      throw InputError(table_->path,
                       std::string("the file cannot be read (") + readstat_error_message(error) + ")",
                       "Copy or save it again; if its text is the trouble, name its encoding with --encoding");
    }
    for (Index j = 0; j < table_->columns(); ++j) apply_labels(j);
    return std::move(table_);
  }

 private:
  struct Variable {
    std::string label_set;
    std::optional<TimeScale> time;
  };

  /// An exception must not pass through ReadStat's C code.
  template <class Work>
  static int guarded(void* context, const Work& work) {
    auto& reader = *static_cast<StatReader*>(context);
    try {
      work(reader);
      return READSTAT_HANDLER_OK;
    } catch (...) {
      reader.failure_ = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }

  void read_from_memory(readstat_parser_t* parser) {
    readstat_set_io_ctx(parser, this);
    readstat_set_open_handler(parser, [](const char* /*path*/, void* /*context*/) { return 0; });
    readstat_set_close_handler(parser, [](void* /*context*/) { return 0; });
    readstat_set_update_handler(parser,
                                [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
    readstat_set_read_handler(parser, [](void* into, std::size_t count, void* context) -> ssize_t {
      auto& reader = *static_cast<StatReader*>(context);
      if (reader.position_ >= std::ssize(reader.bytes_)) return 0;
      const auto got =
          static_cast<ssize_t>(reader.bytes_.copy(static_cast<char*>(into), count, reader.position_));
      reader.position_ += got;
      return got;
    });
    readstat_set_seek_handler(
        parser, [](readstat_off_t offset, readstat_io_flags_t from, void* context) -> readstat_off_t {
          auto& reader = *static_cast<StatReader*>(context);
          const Index size = std::ssize(reader.bytes_);
          Index origin = from == READSTAT_SEEK_END ? size : 0;
          if (from == READSTAT_SEEK_CUR) origin = reader.position_;
          if (offset < -origin || offset > size - origin) return -1;
          return reader.position_ = origin + offset;
        });
  }

  static void set_handlers(readstat_parser_t* parser) {
    readstat_set_variable_handler(
        parser, [](int, readstat_variable_t* variable, const char* labels, void* context) {
          return guarded(context, [&](StatReader& reader) { reader.add_variable(variable, labels); });
        });
    readstat_set_value_handler(
        parser, [](int row, readstat_variable_t* variable, readstat_value_t value, void* context) {
          return guarded(context, [&](StatReader& reader) { reader.add_value(row, variable, value); });
        });
    readstat_set_value_label_handler(
        parser, [](const char* set, readstat_value_t value, const char* label, void* context) {
          return guarded(context, [&](StatReader& reader) {
            if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING) return;
            const double number = readstat_double_value(value);
            if (!std::isnan(number) && set != nullptr && label != nullptr)
              reader.label_sets_[set][number] = label;
          });
        });
  }

  void add_variable(readstat_variable_t* variable, const char* labels) {
    const char* name = readstat_variable_get_name(variable);
    table_->names.emplace_back(name != nullptr ? name : "");
    variables_.push_back(
        {labels != nullptr ? labels : "", time_scale(readstat_variable_get_format(variable), parse_)});
  }

  void add_value(Index i, readstat_variable_t* variable, readstat_value_t value) {
    const Index j = readstat_variable_get_index(variable);
    if (j == 0) check_interrupt();
    if (j >= table_->columns()) throw InputError(table_->path, "the file is damaged", "Copy or save it again");
    if (readstat_value_is_missing(value, variable) != 0) return table_->set_number(i, j, undefined);
    if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING) {
      const char* text = readstat_string_value(value);
      return table_->set_text(i, j, text != nullptr ? text : "");
    }
    const double number = readstat_double_value(value);
    const std::optional<TimeScale>& time = variables_[j].time;
    time ? table_->set_text(i, j, time_text(time->epoch + number / time->steps_a_day))
         : table_->set_number(i, j, number);
  }

  void apply_labels(Index j) {
    const auto set = label_sets_.find(variables_[j].label_set);
    const auto is_this = [&](const std::string& name) { return table_->find(name) == j; };
    if (set == label_sets_.end() || std::any_of(options_.numeric.begin(), options_.numeric.end(), is_this))
      return;
    const std::vector<double> cells = table_->column(j);
    const auto labelled = [&](double cell) { return std::isnan(cell) || set->second.contains(cell); };
    if (!std::all_of(cells.begin(), cells.end(), labelled)) return;
    for (Index i = 0; i < table_->rows; ++i) {
      if (!std::isnan(cells[i])) table_->set_text(i, j, set->second.at(cells[i]));
    }
  }

  Parse parse_;
  const ReadOptions& options_;
  std::unique_ptr<StoredTable> table_;
  std::string bytes_;
  Index position_ = 0;
  std::vector<Variable> variables_;
  std::map<std::string, std::map<double, std::string>> label_sets_;
  std::exception_ptr failure_;
};

}  // namespace

bool is_stat_file(ByteSource& source) { return parser_for(source) != nullptr; }

std::unique_ptr<Table> read_stat_file(ByteSource& source, const ReadOptions& options) {
  return StatReader(source, options).read();
}

}  // namespace ermine
