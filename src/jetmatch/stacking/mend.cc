#include "jetmatch/stacking/mend.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>
#include "jetmatch/stacking/repair.h"

namespace jetmatch::serial {
namespace {

// Sections that are farther apart than this many differ too much to guide each other.
constexpr int kFarthestGuide = 3;

// On each side the nearest that can be trusted, or else the nearest. An end section has two on its
// one side, so that no single section decides.
std::vector<int> guides_of(int section, const Series& series, std::span<const double> reliance) {
  const auto exists = [&](int i) { return i >= 0 && i < series.size(); };
  const auto guide_from = [&](int nearest, int way) {
    for (int i = nearest; exists(i) && std::abs(i - section) <= kFarthestGuide; i += way) {
      if (reliance[i] == 1 || series.slices[i].is_mended()) return i;
    }
    return nearest;
  };
  std::vector<int> guides;
  for (const int way : {-1, 1}) {
    if (exists(section + way)) guides.push_back(guide_from(section + way, way));
  }
  const int inward = section == 0 ? 1 : -1;
  if (guides.size() == 1 && exists(guides[0] + inward))
    guides.push_back(guide_from(guides[0] + inward, inward));
  return guides;
}

}  // namespace

bool mend_sections(Series& series, std::span<Piece> poses, std::span<const double> reliance,
                   Viewer& viewer, Run& run) {
  std::vector<int> waiting(series.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::erase_if(waiting, [&](int i) { return series.slices[i].is_mended(); });
  while (!waiting.empty()) {
    std::vector<std::vector<int>> guides(series.size());
    std::vector<std::optional<Repair>> repairs(series.size());
    run.for_each(waiting.size(), [&](std::size_t k) {
      const int i = waiting[k];
      guides[i] = guides_of(i, series, reliance);
      repairs[i] = propose_repair(series, poses, i, guides[i], viewer);
    });

    // Two neighbours must not each take the other's form, so the one that gains less waits.
    std::erase_if(waiting, [&](int i) { return !repairs[i]; });
    std::ranges::stable_sort(waiting, std::greater(), [&](int i) { return repairs[i]->gain; });
    std::vector<bool> changed(series.size());
    const auto has_changed = [&](int i) -> bool { return changed[i]; };
    for (const int i : waiting) {
      if (std::ranges::any_of(guides[i], has_changed)) continue;
      series.slices[i] = std::move(repairs[i]->slice);
      poses[i] = std::move(repairs[i]->pose);
      changed[i] = true;
    }

    waiting.clear();
    for (int i = 0; i < series.size(); ++i) {
      if (!series.slices[i].is_mended() &&
          std::ranges::any_of(guides_of(i, series, reliance), has_changed))
        waiting.push_back(i);
    }
  }
  return std::ranges::any_of(series.slices, &Slice::is_mended);
}

}  // namespace jetmatch::serial
