#include <nanobind/nanobind.h>

#include "jetmatch/commands/place/place.h"
#include "jetmatch/commands/stack/stack.h"
#include "result.h"

namespace jetmatch::python {

void define_section_commands(nb::module_& module) {
  define_command<PlaceOptions, Brain>(module, "place", place);
  define_result<Brain>(module, "Placement", sections_table);

  define_command(module, "stack", stack);
  define_result(module, "Stack", transforms_table);
}

}  // namespace jetmatch::python
