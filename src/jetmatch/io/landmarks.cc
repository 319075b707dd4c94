#include "jetmatch/io/landmarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "jetmatch/atlas/border.h"
#include "jetmatch/io/csv.h"

namespace jetmatch {
namespace {

// Of the volume's longest side. A point on a membrane or in a fissure is nearer to a label.
constexpr double kFarthestFromBrain = 0.04;

constexpr std::array kNumbers{"x", "y", "ap_um", "dv_um", "ml_um"};

}  // namespace

std::vector<LandmarkRow> read_landmarks(const std::filesystem::path& path) {
  if (path.empty()) return {};
  std::vector<std::string> expected{"file", "part"};
  expected.insert(expected.end(), kNumbers.begin(), kNumbers.end());
  const UserTable table = UserTable::read(path, expected);
  const auto column_of = [&](const std::vector<std::string>& spellings) {
    if (const auto column = table.find(spellings)) return *column;
    throw std::runtime_error(
        fmt::format("{} has no column {}, only {}. It needs file, {}.", path.string(), spellings[0],
                    fmt::join(table.columns(), ", "), fmt::join(kNumbers, ", ")));
  };
  const std::size_t file = column_of({"file", "file name", "filenames", "image", "image name"});
  const std::optional<std::size_t> part = table.find({"part"});
  const std::array numbers{column_of({"x", "x px"}), column_of({"y", "y px"}), column_of({"ap_um"}),
                           column_of({"dv_um"}), column_of({"ml_um"})};

  std::vector<LandmarkRow> rows;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const auto number = [&](std::size_t i) {
      if (const auto value = table.number(row, numbers[i])) return *value;
      throw std::runtime_error(fmt::format("{}: {} has no value. Give one, or remove the row.",
                                           table.where(row), kNumbers[i]));
    };
    rows.push_back({std::string(table.text(row, file)),
                    part ? table.integer(row, *part) : std::nullopt,
                    {{number(0), number(1)}, {number(2), number(3), number(4)}},
                    table.where(row)});
  }
  return rows;
}

void check_landmarks(const std::filesystem::path& path, const Atlas& atlas) {
  const MicronPoint extent = atlas.extent_um;
  const double reach = kFarthestFromBrain * std::max({extent.ap, extent.dv, extent.ml});
  for (const LandmarkRow& row : read_landmarks(path)) {
    const MicronPoint p = row.landmark.point;
    if (atlas.labels.at(p) != kOutside || distance_to_border(atlas.labels, p, 2 * reach) < reach)
      continue;
    throw std::runtime_error(fmt::format(
        "{}: ({:g}, {:g}, {:g}) is outside the brain of {}. Give microns from the corner of its "
        "volume, which is {:g} x {:g} x {:g}, and not millimetres or voxels.",
        row.where, p.ap, p.dv, p.ml, atlas.name, extent.ap, extent.dv, extent.ml));
  }
}

}  // namespace jetmatch
