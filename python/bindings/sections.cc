#include <nanobind/nanobind.h>

#include "call.h"
#include "jetmatch/commands/place/place.h"
#include "jetmatch/commands/regions/regions.h"
#include "jetmatch/commands/regions/review.h"
#include "jetmatch/commands/stack/stack.h"
#include "values.h"

namespace jetmatch::python {
namespace {

template <class Result>
nb::class_<Result> define_result(nb::module_& module, const char* name,
                                 Table (*table)(const Result&)) {
  return nb::class_<Result>(module, name)
      .def("save", saver<Result>())
      .def("summary", [](const Result& result) { return text(summary_of(result)); })
      .def("table", [table](const Result& result) { return columns_and_rows(table(result)); });
}

}  // namespace

void define_section_commands(nb::module_& module) {
  define_command(module, "place", place);
  define_result<PlaceResult>(module, "Placement", sections_table);

  define_command(module, "stack", stack);
  define_result(module, "Stack", transforms_table)
      .def("write_report", writer<StackResult>(write_report));

  define_command(module, "regions", regions);
  define_result(module, "Regions", regions_table)
      .def("write_report", writer<RegionsResult>(write_review))
      .def_ro("failed_inputs", &RegionsResult::failed_inputs)
      .def("points",
           [](const RegionsResult& result) { return columns_and_rows(points_table(result)); })
      .def("files",
           [](const RegionsResult& result) {
             nb::list names;
             for (const auto& image : result.survey.images) names.append(text(image.source.name));
             return names;
           })
      .def("labels", [](const RegionsResult& result, Call& call, std::size_t image) {
        cv::Mat1i ids;
        call.run([&](Run&) { ids = label_image(result, image); });
        return array(ids);
      });
}

}  // namespace jetmatch::python
