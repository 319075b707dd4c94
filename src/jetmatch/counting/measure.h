#pragma once

#include <vector>

#include "jetmatch/counting/options.h"
#include "jetmatch/counting/survey.h"
#include "jetmatch/io/count_settings.h"
#include "jetmatch/measure/injection.h"
#include "jetmatch/measure/intensity.h"

namespace jetmatch {

// One channel throughout a survey.
struct Measurement {
  MeasuredChannel settings;
  // By section, then by zone. Empty for a section that is not placed or could not be read.
  std::vector<std::vector<Intensity>> sections;
  // By series.
  std::vector<std::vector<InjectionSite>> injections;
  std::size_t failed_inputs = 0;
};

// Sums every pixel of the channel `options.measure[index]` on the placed sections. Warns of images
// that cannot be read, and throws std::runtime_error if none can or they cannot be averaged.
[[nodiscard]] Measurement measure(const Survey& survey, const RegionsOptions& options,
                                  std::size_t index, Run& run);

}  // namespace jetmatch
