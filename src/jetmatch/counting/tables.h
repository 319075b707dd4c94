#pragma once

#include <array>
#include <string>
#include <vector>

#include "jetmatch/counting/regions.h"

namespace jetmatch {

// Only points.csv has this column, which tells it from a user's table of the same name.
inline constexpr const char* kBrainGlobeColumn = "ml_brainglobe_um";

inline constexpr double kSquareMicronsInMm2 = 1e6;

[[nodiscard]] inline std::string side_name(bool right) { return right ? "right" : "left"; }

// Millimetres anterior, ventral and to the right of bregma; empty if the atlas has none.
[[nodiscard]] std::array<Cell, 3> bregma_cells(const Atlas& atlas, MicronPoint point);

// The rows of points.csv one at a time, since a million of them as cells take a gigabyte.
class PointRows {
 public:
  explicit PointRows(const RegionsResult& result);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  // Replaces `cells`. The user's own cells stay text.
  void fill(std::size_t table, std::size_t row, std::vector<Cell>& cells) const;

 private:
  const RegionsResult& result_;
  std::vector<std::string> columns_;
  // For each table, its columns that are copied, and where to.
  std::vector<std::vector<std::pair<std::size_t, std::size_t>>> copied_;
};

}  // namespace jetmatch
