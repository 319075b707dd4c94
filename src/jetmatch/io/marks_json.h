#pragma once

#include <nlohmann/json_fwd.hpp>

#include "jetmatch/study/marks.h"

namespace jetmatch {

// As placement.json and edits.json hold them. Reading throws what nlohmann::json does, or
// std::invalid_argument.
[[nodiscard]] nlohmann::json json_of(const Marks& marks);
[[nodiscard]] Marks marks_in(const nlohmann::json& json);

// For Section::edited_at.
[[nodiscard]] std::int64_t time_in(const nlohmann::json& json);

}  // namespace jetmatch
