#include <nanobind/nanobind.h>

#include "jetmatch/commands/regions/regions.h"
#include "jetmatch/counting/reports.h"
#include "result.h"

namespace jetmatch::python {
namespace {

RegionsResult regions_of(Call& call, const nb::dict& keywords, const Brain& brain) {
  RegionsOptions options{.brain = std::make_shared<const Brain>(brain)};
  set_flags(flags_of(options), keywords);
  RegionsResult result;
  call.run([&](Run& run) { result = regions(options, run); });
  return result;
}

}  // namespace

void define_counting_commands(nb::module_& module) {
  define_command(module, "detect", detect);
  nb::class_<DetectResult>(module, "Cells")
      .def("save", saver<DetectResult>())
      .def("summary", [](const DetectResult& result) { return text(summary_of(result)); })
      .def("table",
           [](const DetectResult& result) { return columns_and_rows(cells_table(result)); })
      .def("settings",
           [](const DetectResult& result) { return text(to_json(CountSettings{result.channels})); })
      .def("failed_inputs", [](const DetectResult& result) { return result.failed_inputs; });

  define_command(module, "regions", regions);
  // The brain may share the pixels of arrays.
  module.def("regions_of", regions_of, nb::keep_alive<0, 3>());
  define_result(module, "Regions", regions_table)
      .def_ro("failed_inputs", &RegionsResult::failed_inputs)
      .def("points",
           [](const RegionsResult& result) { return columns_and_rows(points_table(result)); })
      .def("section_regions",
           [](const RegionsResult& result) {
             return columns_and_rows(section_regions_table(result));
           })
      .def("injections",
           [](const RegionsResult& result) { return columns_and_rows(injections_table(result)); })
      .def("injection_regions",
           [](const RegionsResult& result) {
             return columns_and_rows(injection_regions_table(result));
           })
      .def("settings", [](const RegionsResult& result) { return text(to_json(result.settings)); })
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
