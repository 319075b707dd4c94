#include "jetmatch/cohort/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "jetmatch/io/text.h"
#include "jetmatch/results/brain_folder.h"

namespace jetmatch {
namespace {

// `trait` is empty for an animal of which it is not known.
void check_same(std::span<const Animal> animals, std::string_view what, std::string_view advice,
                const std::function<std::string(const Animal&)>& trait) {
  std::vector<std::pair<std::string, std::vector<std::string>>> kinds;
  for (const Animal& animal : animals) {
    const std::string kind = trait(animal);
    if (kind.empty()) continue;
    auto found = std::ranges::find(kinds, folded(kind), [](auto& k) { return folded(k.first); });
    if (found == kinds.end()) found = kinds.insert(found, {kind, {}});
    found->second.push_back(animal.row.brain);
  }
  if (kinds.size() < 2) return;
  std::string lines;
  for (const auto& [kind, brains] : kinds)
    lines += fmt::format("\n  {}: {}", fmt::join(brains, ", "), kind);
  throw std::runtime_error(
      fmt::format("brains that differ in {} cannot be compared.{}\n{}", what, lines, advice));
}

std::string detection_of(const Animal& animal) {
  std::set<std::string> classes;
  for (const CellChannel& each : animal.settings.detected) {
    classes.insert(fmt::format("{} with --diameter{} {} --threshold {} --background {}", each.name,
                               each.in_microns ? "" : "-px", each.settings.diameter,
                               each.settings.threshold, each.bright_field ? "bright" : "dark"));
  }
  if (!animal.has_counts) return "";
  return classes.empty() ? "cells with no record of their detection"
                         : fmt::to_string(fmt::join(classes, "; "));
}

std::string measuring_of(const Animal& animal, Quantity quantity) {
  std::set<std::string> channels;
  for (const MeasuredChannel& each : animal.settings.measured) {
    std::string flags = fmt::format("--measure {} --background {}", each.channel,
                                    each.bright_field ? "bright" : "dark");
    if (quantity == Quantity::kAreaFraction)
      flags += fmt::format(" --signal-threshold {}", each.threshold);
    channels.insert(flags);
  }
  return fmt::to_string(fmt::join(channels, "; "));
}

}  // namespace

void check_comparable(std::span<const Animal> animals, Quantity quantity) {
  const char* one_atlas = "Count them all in one atlas, at one resolution.";
  check_same(animals, "their atlas", one_atlas,
             [](const Animal& animal) { return animal.provenance.atlas_name; });
  // Two copies of an atlas may differ in their files and not in their labels.
  std::map<std::string, const Provenance*> labels;
  for (const Animal& animal : animals) {
    if (!animal.provenance.labels_hash.empty())
      labels[animal.provenance.atlas_hash] = &animal.provenance;
  }
  std::map<std::string, std::string> places;
  check_same(animals, "their atlas's labels", one_atlas, [&](const Animal& animal) -> std::string {
    const Provenance& own = animal.provenance;
    if (own.atlas_hash.empty()) return "";
    const std::string hash =
        labels.contains(own.atlas_hash) ? labels[own.atlas_hash]->labels_hash : own.atlas_hash;
    return places.try_emplace(hash, fmt::format("{} ({:.8})", own.atlas_folder.string(), hash))
        .first->second;
  });

  const char* same_flags = "Run `regions` again, with the same flags for all.";
  if (quantity != Quantity::kDensity) {
    return check_same(animals, "how their signal was measured", same_flags,
                      [&](const Animal& animal) { return measuring_of(animal, quantity); });
  }
  check_same(animals, "their detection settings", same_flags, detection_of);
  check_same(animals, "their kind of area",
             "Tissue shrinks, so the two differ. Give `regions` a --pixel-size for those that have "
             "the atlas's areas.",
             [](const Animal& animal) { return animal.area_kind + " areas"; });
}

std::shared_ptr<const OpenedAtlas> open_shared_atlas(std::span<const Animal> animals,
                                                     const std::string& given, Run& run) {
  const Provenance* known = nullptr;
  for (const Animal& animal : animals) {
    const bool is_better = known == nullptr || !std::filesystem::is_directory(known->atlas_folder);
    if (is_better && !animal.provenance.atlas_name.empty()) known = &animal.provenance;
  }
  PlacementFile placed;
  if (known != nullptr) {
    placed.atlas_name = known->atlas_name;
    placed.atlas_folder = known->atlas_folder;
    placed.atlas_hash = known->atlas_hash;
  }
  return open_atlas_of(placed, given, run);
}

}  // namespace jetmatch
