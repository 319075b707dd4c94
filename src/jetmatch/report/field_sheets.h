#pragma once

#include <string>
#include <vector>
#include "jetmatch/report/shape_pictures.h"
#include "jetmatch/shapes/fields.h"

namespace jetmatch {

// Kalocsai's figures of a model's fields, each with its file's name. `name` is the image's.
[[nodiscard]] std::vector<std::pair<std::string, Figure>> field_sheets(const Fields& fields,
                                                                       const ShapeModel& model,
                                                                       const std::string& name);

}  // namespace jetmatch
