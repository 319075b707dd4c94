#include <nanobind/nanobind.h>

#include "call.h"
#include "jetmatch/commands/shapes/compare.h"
#include "jetmatch/commands/shapes/fields.h"
#include "jetmatch/commands/shapes/identify.h"
#include "jetmatch/commands/shapes/jets.h"
#include "jetmatch/commands/shapes/pairs.h"
#include "jetmatch/commands/stimuli/stimuli.h"
#include "values.h"

namespace jetmatch::python {
namespace {

template <class Result>
nb::class_<Result> define_result(nb::module_& module, const char* name) {
  return nb::class_<Result>(module, name)
      .def("save", saver<Result>())
      .def("settings", [](const Result& result) { return text(to_json(result.settings)); });
}

template <class Result>
nb::tuple table_of(const Result& result) {
  return columns_and_rows(result.table());
}

// A full field is tens of megabytes, so its array borrows the result's memory.
template <auto kMember>
nb::object jet_array(JetsResult& result) {
  auto& values = result.*kMember;
  if (values.empty()) return nb::none();
  return view(values.data(), result.shape_of(values), nb::find(result));
}

nb::list best_matches(const IdentifyResult& result) {
  nb::list matches;
  for (const Identification& probe : result.probes) {
    const ShapeMatch& best = probe.best;
    matches.append(nb::make_tuple(text(probe.probe.name), array(best.nodes),
                                  nb::make_tuple(best.shift.x, best.shift.y), array(best.surface),
                                  best.surface_step));
  }
  return matches;
}

}  // namespace

void define_shape_commands(nb::module_& module) {
  define_command(module, "jets", jets);
  define_result<JetsResult>(module, "Jets")
      .def("table", table_of<JetsResult>)
      .def("names", [](const JetsResult& result) { return texts(result.names()); })
      .def("failures", [](const JetsResult& result) { return texts(result.failures); })
      .def("magnitudes", jet_array<&JetsResult::magnitudes>)
      .def("phases", jet_array<&JetsResult::phases>)
      .def("parts", jet_array<&JetsResult::parts>)
      .def("raw", jet_array<&JetsResult::raw>)
      .def("nodes", [](const JetsResult& result) {
        std::vector<PixelPoint> nodes;
        for (const cv::Point2d node : result.nodes) nodes.push_back({node.x, node.y});
        return array(nodes);
      });

  define_command(module, "fields", fields);
  define_result<FieldsResult>(module, "Fields").def("arrays", [](const FieldsResult& result) {
    return nb::make_tuple(array(result.image), arrays(result.kernels), arrays(result.raw),
                          arrays(result.activations), array(result.strength),
                          array(result.direction));
  });

  define_command(module, "compare", compare);
  define_result<CompareResult>(module, "Comparison")
      .def("table", table_of<CompareResult>)
      .def("names", [](const CompareResult& result) { return texts(result.names); })
      .def("scores", [](const CompareResult& result) { return array(result.scores); })
      .def("failures", [](const CompareResult& result) { return texts(result.failures); })
      .def("png", [](const CompareResult& result) {
        const std::string png = heat_map_png(result);
        return nb::bytes(png.data(), png.size());
      });

  define_command(module, "compare_pairs", compare_pairs);
  define_result<PairsResult>(module, "Trials")
      .def("table", [](const PairsResult& result) { return columns_and_rows(result.trials); })
      .def("summary", [](const PairsResult& result) { return columns_and_rows(result.summary); })
      .def("failures", [](const PairsResult& result) { return texts(result.failures); });

  define_command(module, "identify", identify);
  define_result<IdentifyResult>(module, "Identification")
      .def("table", table_of<IdentifyResult>)
      .def("nodes",
           [](const IdentifyResult& result) { return columns_and_rows(result.nodes_table()); })
      .def("best_matches", best_matches)
      .def("failures", [](const IdentifyResult& result) { return texts(result.failures); })
      .def("save_nodes", writer<IdentifyResult>(save_nodes))
      .def("save_gallery", writer<IdentifyResult>(save_gallery))
      .def("save_lattices", writer<IdentifyResult>(save_lattices));

  define_command(module, "stimuli", stimuli);
  nb::class_<StimuliResult>(module, "Stimuli")
      .def("save", saver<StimuliResult>())
      .def("table", table_of<StimuliResult>)
      .def("failures", [](const StimuliResult& result) { return texts(result.failures); })
      .def("image",
           [](const StimuliResult& result, std::size_t i) { return array(result.image(i)); });
}

}  // namespace jetmatch::python
