#include <nanobind/nanobind.h>

#include "call.h"
#include "jetmatch/commands/export/export.h"
#include "values.h"

namespace jetmatch::python {
namespace {

auto export_from(std::shared_ptr<const Brain> brain, Call& call, const nb::dict& keywords) {
  ExportBrainOptions options;
  options.survey.brain = std::move(brain);
  std::filesystem::path out;
  set_flags(flags_of(options, out), keywords);
  Outcome outcome;
  call.run([&](Run& run) { outcome = run_export(options, out, run); });
  return text(outcome.summary);
}

}  // namespace

void define_export_commands(nb::module_& module) {
  module.def("export",
             [](Call& call, const nb::dict& keywords) { return export_from({}, call, keywords); });
  module.def("export_of", [](Call& call, const nb::dict& keywords, const Brain& brain) {
    return export_from(std::make_shared<const Brain>(brain), call, keywords);
  });
  module.def("export_flags", [] {
    ExportBrainOptions options;
    std::filesystem::path out;
    return describe_flags(flags_of(options, out));
  });
}

}  // namespace jetmatch::python
