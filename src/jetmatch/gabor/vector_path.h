#pragma once

#include <string>

namespace jetmatch {

// The instructions that the kernels use on this processor, such as "AVX2".
[[nodiscard]] std::string vector_path();

}  // namespace jetmatch
