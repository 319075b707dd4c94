#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "jetmatch/io/table.h"

namespace jetmatch {

// The marker file of ImageJ's Cell Counter as a table of file, MarkerX, MarkerY, MarkerZ and class.
// Nothing if `bytes` are not such a file; throws std::runtime_error, with `name`, if they are a
// damaged one.
[[nodiscard]] std::optional<Table> parse_cell_counter(std::string_view bytes,
                                                      const std::string& name);

}  // namespace jetmatch
