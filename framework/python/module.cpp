// The native half of the Python package: arrays and dictionaries in, tables out.
#include <csignal>
#include <cstring>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/threads.hpp>
#include <ermine/pipeline/session.hpp>

namespace py = pybind11;

namespace ermine {
namespace {

Value to_value(const py::handle& object, int depth = 0) {
  if (depth > 32) throw py::value_error("the settings are nested deeper than the limit of 32");
  if (object.is_none()) return {};
  if (py::isinstance<py::bool_>(object)) return object.cast<bool>();
  if (py::isinstance<py::str>(object)) return object.cast<std::string>();
  if (py::isinstance<py::float_>(object) || py::isinstance<py::int_>(object)) {
    const auto number = object.cast<double>();
    return std::isfinite(number) ? Value(number) : Value(std::string(py::str(object)));
  }
  Value value = Value::empty(py::isinstance<py::dict>(object) ? Value::Kind::map : Value::Kind::list);
  if (value.is_map()) {
    for (const auto& [key, item] : object.cast<py::dict>()) value.set(py::str(key), to_value(item, depth + 1));
  } else if (py::hasattr(object, "tolist")) {
    return to_value(object.attr("tolist")(), depth + 1);
  } else if (py::isinstance<py::iterable>(object)) {
    for (const py::handle item : object) value.append(to_value(item, depth + 1));
  } else {
    return std::string(py::str(object));  // a path, or a complex number
  }
  return value;
}

py::object to_python(const Value& value) {
  if (value.is_null()) return py::none();
  if (value.kind == Value::Kind::flag) return py::bool_(value.number != 0);
  if (value.kind == Value::Kind::number) {
    const bool whole = value.number == std::round(value.number) && std::abs(value.number) < 1e15;
    return whole ? py::object(py::int_(static_cast<Index>(value.number)))
                 : py::object(py::float_(value.number));
  }
  if (value.is_scalar()) return py::str(value.text);
  py::dict map;
  py::list list;
  for (const Value& item : value.items)
    value.is_map() ? void(map[item.key.c_str()] = to_python(item)) : list.append(to_python(item));
  return value.is_map() ? py::object(map) : py::object(list);
}

/// Arrays cross by the buffer protocol, which unlike NumPy's own interface is the same in every version.
py::buffer_info doubles(const py::handle& object, int axes) {
  py::buffer_info info = object.cast<py::buffer>().request();
  if (info.ndim != axes || info.format != "d" || PyBuffer_IsContiguous(info.view(), 'C') == 0) {
    throw py::value_error("expected a C-ordered float64 array with " + std::to_string(axes) + " axes");
  }
  return info;
}

RowMatrix borrow(const py::handle& object) {
  if (object.is_none()) return {};
  const py::buffer_info info = doubles(object, 2);
  return {static_cast<const double*>(info.ptr), info.shape[0], info.shape[1]};
}

std::vector<double> copy_of(const py::handle& object) {
  if (object.is_none()) return {};
  const py::buffer_info info = doubles(object, 1);
  return {static_cast<const double*>(info.ptr), static_cast<const double*>(info.ptr) + info.size};
}

/// Python handles a signal only between bytecodes. So while the main thread computes here, Ctrl-C is ours.
class InterruptGuard {
 public:
  explicit InterruptGuard(bool active) : active_(active) {
    struct sigaction own {};
    own.sa_handler = [](int /*signal*/) {
      request_interrupt();
      PyErr_SetInterrupt();
    };
    if (active_) sigaction(SIGINT, &own, &before_);
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() {
    if (!active_) return;
    sigaction(SIGINT, &before_, nullptr);
    request_interrupt(false);
  }

 private:
  bool active_;
  struct sigaction before_ {};
};

template <class Work>
Results compute(const Work& work) {
  // Asked each time, because after a fork the main thread is the one that forked.
  const auto main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  try {
    const InterruptGuard guard(PyThread_get_thread_ident() == main_thread);
    const py::gil_scoped_release release;
    return work();
  } catch (const Interrupted&) {
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw py::error_already_set();
  }
}

py::dict table_of(const Results& results, const std::string& name) {
  for (const DataTable& table : results.tables) {
    if (table.name != name) continue;
    py::dict columns;
    for (const Column& column : table.columns) {
      columns[column.name.c_str()] = column.texts.empty()
                                         ? py::bytearray(reinterpret_cast<const char*>(column.numbers.data()),
                                                         column.numbers.size() * sizeof(double))
                                         : py::cast(column.texts);
    }
    return columns;
  }
  throw py::key_error(name);
}

}  // namespace
}  // namespace ermine

PYBIND11_MODULE(_core, module) {
  using namespace ermine;
  py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  py::register_exception<ComputeError>(module, "ComputeError", PyExc_RuntimeError);
  module.def("set_threads", set_thread_limit);

  py::class_<Results>(module, "Results")
      .def("summary", [](const Results& results) { return to_python(results.summary); })
      .def("table", table_of)
      .def("table_names",
           [](const Results& results) {
             std::vector<std::string> names;
             for (const DataTable& table : results.tables) names.push_back(table.name);
             return names;
           })
      .def("text", [](const Results& results) { return to_text(results); })
      .def_readonly("notes", &Results::notes)
      .def_readonly("failure", &Results::failure);

  py::class_<Session>(module, "Session")
      .def(py::init<const std::vector<std::string>&>())
      .def("needs_two_classes", [](const Session& session,
                                   const py::dict& spec) { return session.needs_two_classes(to_value(spec)); })
      .def("run",
           [](const Session& session, const py::dict& spec) {
             return compute([&session, value = to_value(spec)] { return session.run(value); });
           })
      .def("study",
           [](const Session& session, const py::object& spec, const std::vector<std::string>& overrides,
              const std::string& out, bool overwrite) {
             return compute(
                 [&, value = to_value(spec)] { return session.study(value, overrides, out, overwrite); });
           })
      .def("run_on", [](const Session& session, const py::dict& spec, const py::tuple& arrays,
                        std::vector<std::string> names, std::vector<std::string> classes,
                        std::vector<std::string> groups) {
        Dataset data{{borrow(arrays[0]), copy_of(arrays[1]), copy_of(arrays[2])},
                     {borrow(arrays[3]), copy_of(arrays[4])}};
        data.covariance = borrow(arrays[5]);
        data.feature_names = std::move(names);
        data.classes = std::move(classes);
        data.groups = std::move(groups);
        return compute([&, value = to_value(spec)] { return session.run(value, std::move(data)); });
      });
}
