#include <nanobind/nanobind.h>

#include "call.h"
#include "jetmatch/commands/tracks/tracks.h"
#include "values.h"

namespace jetmatch::python {
namespace {

TracksResult tracks_of(Call& call, const nb::dict& keywords, const Brain& brain) {
  TracksOptions options;
  options.survey.brain = std::make_shared<const Brain>(brain);
  set_flags(flags_of(options), keywords);
  TracksResult result;
  call.run([&](Run& run) { result = tracks(options, run); });
  return result;
}

}  // namespace

void define_track_commands(nb::module_& module) {
  define_command(module, "tracks", tracks);
  // The brain may share the pixels of arrays.
  module.def("tracks_of", tracks_of, nb::keep_alive<0, 3>());
  const auto rows_of = [](Table (*table)(const TracksResult&)) {
    return [table](const TracksResult& result) { return columns_and_rows(table(result)); };
  };
  nb::class_<TracksResult>(module, "Tracks")
      .def_ro("failed_inputs", &TracksResult::failed_inputs)
      .def("save", saver<TracksResult>())
      .def("summary", [](const TracksResult& result) { return text(summary_of(result)); })
      .def("table", rows_of(tracks_table))
      .def("regions", rows_of(track_regions_table))
      .def("sites", rows_of(track_sites_table))
      .def("points", rows_of(track_points_table));
}

}  // namespace jetmatch::python
