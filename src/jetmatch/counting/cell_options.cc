#include "jetmatch/counting/cell_options.h"

#include <fmt/core.h>

#include <stdexcept>

#include "jetmatch/io/text.h"

namespace jetmatch {

std::optional<double> number_for(std::size_t channel, std::size_t channels,
                                 const std::vector<std::string>& given, const char* flag) {
  if (given.empty()) return std::nullopt;
  if (given.size() != 1 && given.size() != channels) {
    throw std::invalid_argument(
        fmt::format("{} is given {} times, for {}; give it once, or once for each", flag,
                    given.size(), counted(channels, "channel")));
  }
  const std::string& text = given[given.size() == 1 ? 0 : channel];
  const std::optional<double> number = parse_number(trimmed(text));
  if (number.value_or(0) > 0) return number;
  throw std::invalid_argument(fmt::format("{} is {}; it must be a number more than 0", flag, text));
}

}  // namespace jetmatch
