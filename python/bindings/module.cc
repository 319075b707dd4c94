#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <system_error>

#include "call.h"
#include "jetmatch/commands/atlas/list.h"
#include "jetmatch/commands/catalog.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/scenes.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/version.h"
#include "jetmatch/store/cache.h"
#include "jetmatch/store/cache_limit.h"
#include "values.h"

namespace jetmatch::python {
namespace {

void translate(const std::exception_ptr& thrown, void*) {
  const auto raise = [](PyObject* type, const nb::object& value) {
    PyErr_SetObject(type, value.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const std::system_error& error) {
    // Given a number, Python picks the subclass, such as PermissionError.
    raise(PyExc_OSError, nb::make_tuple(error.code().value(), text(error.what())));
  } catch (const std::invalid_argument& error) {
    raise(PyExc_ValueError, text(error.what()));
  } catch (const std::runtime_error& error) {
    raise(PyExc_RuntimeError, text(error.what()));
  }
}

// (path, name) of each image that a command would find in these files and folders.
nb::list list_files(const std::vector<std::filesystem::path>& inputs) {
  std::vector<ImageSource> sources;
  for (const std::filesystem::path& path : inputs) sources.push_back({.path = path});
  nb::list found;
  for (const ImageSource& source : list_images(sources)) {
    found.append(nb::make_tuple(source.path, text(source.name)));
  }
  return found;
}

void write_table(const std::filesystem::path& path, const std::vector<std::string>& columns,
                 const std::vector<std::vector<Cell>>& rows) {
  write_csv(path, {columns, rows});
}

// For a command whose result is the files that it writes: "atlas cut" becomes
// atlas_cut(call, keywords), which returns the summary, and atlas_cut_flags().
void define_file_commands(nb::module_& module, std::vector<Command> (*family)()) {
  for (std::size_t i = 0; i < family().size(); ++i) {
    std::string name = family()[i].name;
    std::ranges::replace(name, ' ', '_');
    module.def(name.c_str(), [family, i](Call& call, const nb::dict& keywords) {
      const Command command = family()[i];
      set_flags(command.flags, keywords);
      Outcome outcome;
      call.run([&](Run& run) { outcome = command.execute(run); });
      return text(outcome.summary);
    });
    module.def((name + "_flags").c_str(),
               [family, i] { return describe_flags(family()[i].flags); });
  }
}

}  // namespace
}  // namespace jetmatch::python

NB_MODULE(_core, module) {
  using namespace jetmatch::python;
  // A notebook's results are still alive when it exits, which is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = text(jetmatch::version());
  module.def("cache_folder", jetmatch::cache_folder);
  module.def("trim_cache", jetmatch::trim_cache);
  module.def("list_files", list_files);
  module.def("names_slide_picture", jetmatch::names_slide_picture);
  module.def("write_csv", write_table);
  nb::class_<Call>(module, "Call")
      .def(nb::init<int, bool, nb::object>(), nb::arg(), nb::arg(), nb::arg().none())
      .def_prop_ro("warnings", [](const Call& call) { return texts(call.warnings); });
  define_shape_commands(module);
  define_section_commands(module);
  define_counting_commands(module);
  define_cohort_commands(module);
  define_track_commands(module);
  define_export_commands(module);
  define_file_commands(module, jetmatch::atlas_commands);
  module.def("atlas_table", [] { return columns_and_rows(jetmatch::list_atlases()); });
}
