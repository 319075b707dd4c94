#pragma once

#include "call.h"
#include "jetmatch/io/table.h"
#include "values.h"

namespace jetmatch::python {

// A result that has a table, a summary and a report, and can be saved.
template <class Result>
nb::class_<Result> define_result(nb::module_& module, const char* name,
                                 Table (*table)(const Result&)) {
  return nb::class_<Result>(module, name)
      .def("save", saver<Result>())
      .def("write_report",
           writer<Result>([](const Result& result, const std::filesystem::path& path) {
             write_report(result, path);
           }))
      .def("summary", [](const Result& result) { return text(summary_of(result)); })
      .def("table", [table](const Result& result) { return columns_and_rows(table(result)); });
}

}  // namespace jetmatch::python
