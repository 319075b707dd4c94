#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/base/statistics.h"
#include "jetmatch/io/count_settings.h"
#include "jetmatch/io/design_table.h"
#include "jetmatch/io/provenance.h"

namespace jetmatch {

// What is compared. All but the first are columns that --measure gives.
enum class Quantity : std::uint8_t { kDensity, kMeanIntensity, kCorrectedMean, kAreaFraction };

// As its column is called.
[[nodiscard]] std::string name_of(Quantity quantity);

// What an animal's sections show of a region. These add up over regions and sides.
struct Amount {
  // Cells; or the quantity, summed over pixels.
  double sum = 0;
  // The area; or the pixels.
  double base = 0;
  double area_mm2 = 0;

  Amount& operator+=(const Amount& more) {
    return *this = {sum + more.sum, base + more.base, area_mm2 + more.area_mm2};
  }
  [[nodiscard]] double value() const { return sum / base; }
};

[[nodiscard]] inline std::vector<double> values_of(const std::vector<Amount>& amounts) {
  return measured(amounts, std::mem_fn(&Amount::value));
}

[[nodiscard]] inline bool is_used(Status status, bool with_doubtful) {
  return status == Status::kOk || (with_doubtful && status == Status::kCheck);
}

// One row of a design, with what `regions` wrote of it.
struct Animal {
  DesignRow row;
  // Whether its ipsilateral side is the right.
  bool ipsilateral_right = false;
  // Only the sections of its own series. It is empty for a folder that holds no record of them.
  Provenance provenance;
  CountSettings settings;
  UserTable totals;
  std::string area_kind;
  bool has_counts = false;

  [[nodiscard]] std::size_t sections_with(Status status) const;
  // Whether left and right rest on an assumption in some section that is used.
  [[nodiscard]] bool sides_are_assumed(bool with_doubtful) const;
};

// Throws std::runtime_error if the folder has no totals, stale ones, or those of several animals.
[[nodiscard]] Animal read_animal(const DesignRow& row, Run& run);

// By the name of a class or channel, and then by zone. Throws if a region is not the atlas's.
[[nodiscard]] std::map<std::string, std::vector<Amount>> amounts_of(const Animal& animal,
                                                                    const Ontology& ontology,
                                                                    Quantity quantity,
                                                                    bool with_doubtful);

}  // namespace jetmatch
