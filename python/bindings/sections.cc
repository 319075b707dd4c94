#include <nanobind/nanobind.h>
#include <nanobind/stl/unique_ptr.h>

#include "jetmatch/commands/place/place.h"
#include "jetmatch/commands/stack/stack.h"
#include "result.h"

namespace jetmatch::python {
namespace {

std::unique_ptr<Review> review(Call& call, const nb::dict& keywords, const Brain* brain) {
  ReviewOptions options;
  set_flags(flags_of(options), keywords);
  if (brain != nullptr) options.brain = std::make_shared<const Brain>(*brain);
  std::unique_ptr<Review> result;
  call.run([&](Run& run) { result = std::make_unique<Review>(options, run); });
  return result;
}

Brain with_edits(const Brain& brain, Call& call, const std::filesystem::path& folder) {
  Brain result;
  call.run([&](Run& run) { result = with_edits_in(folder, brain, run); });
  return result;
}

void define_review(nb::module_& module) {
  module.def("review", review, nb::arg(), nb::arg(), nb::arg().none(), nb::keep_alive<0, 3>());
  module.def("review_flags", [] {
    ReviewOptions options;
    return describe_flags(flags_of(options));
  });
  nb::class_<Review>(module, "Review")
      .def_prop_ro("address", [](const Review& editor) { return text(editor.address()); })
      .def("summary", [](const Review& editor) { return text(editor.summary()); })
      .def("wait",
           [](Review& editor, Call& call) { call.run([&](Run& run) { editor.wait(run); }); })
      .def("close",
           [](Review& editor, Call& call) { call.run([&](Run& run) { editor.close(run); }); });
}

}  // namespace

void define_section_commands(nb::module_& module) {
  define_command<PlaceOptions, Brain>(module, "place", place);
  define_result<Brain>(module, "Placement", sections_table)
      // A brain may share the pixels of arrays.
      .def("with_edits", with_edits, nb::keep_alive<0, 1>());
  define_review(module);

  define_command(module, "stack", stack);
  define_result(module, "Stack", transforms_table);
}

}  // namespace jetmatch::python
