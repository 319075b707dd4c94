#pragma once

#include <map>
#include <mutex>
#include <optional>
#include "jetmatch/series/member.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

// The longest side of the pictures that placing works on.
inline constexpr int kSpecimenSide = 1024;

// The sections of a brain as placing sees them. Any number of threads may add at once.
class Specimens {
 public:
  explicit Specimens(bool partial, Shelf shelf = {})
      : partial_(partial), shelf_(std::move(shelf)) {}

  // `anatomy` shows the section's box in square pixels.
  const std::optional<Specimen>& add(const Section& section, const Image& anatomy);
  // Reads it.
  const std::optional<Specimen>& add(const Section& section);

  // Null if the section was not added, and empty if it shows no tissue.
  [[nodiscard]] const std::optional<Specimen>* find(const Section& section) const;

 private:
  bool partial_;
  Shelf shelf_;
  std::mutex mutex_;
  std::map<std::size_t, std::optional<Specimen>> by_key_;
};

// Places each series of `brain`, and adds to its summary. The sections in `kept`, by their index,
// stay as they are there.
void place(Brain& brain, const Specimens& specimens, const Placer& placer,
           const std::map<std::size_t, Placement>& kept = {});

// Places section `index` again from its pixels, as its correction now says. It keeps the habits of
// its series and, unless the correction gives a depth, lies between its neighbours or else within
// `depths`. One that is accepted stays as it is. Nothing else in the brain changes.
void refit(Brain& brain, std::size_t index, const Placer& placer,
           std::optional<DepthRange> depths = {});

}  // namespace jetmatch
