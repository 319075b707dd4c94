#include "jetmatch/registration/coarse_to_fine.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace jetmatch {
namespace {

// Views are made in batches of about this many pixels, at some 60 bytes each.
constexpr double kBatchPixels = 3e5;
constexpr std::size_t kFewestInBatch = 6;

using Key = std::pair<int, double>;
using Views = std::map<Key, JetView>;

// As many as the largest of the last batch leaves room for.
std::size_t batch_size_after(const Views& views) {
  int most = 0;
  for (const auto& [key, view] : views) {
    most = std::max(most,
                    view.phases.columns() * view.phases.rows() * Viewer::kStride * Viewer::kStride);
  }
  return std::max(kFewestInBatch, most > 0 ? static_cast<std::size_t>(kBatchPixels / most) : 0);
}

void measure_pairs(const Level& level, std::span<const std::size_t> wanted, Run& run) {
  Views views;
  for (std::size_t begin = 0, end = 0; begin < wanted.size(); begin = end) {
    Views needed;
    std::vector<Key> missing;
    for (const std::size_t most = batch_size_after(views);
         end < wanted.size() && needed.size() < most; ++end) {
      const Pair& pair = level.pairs[wanted[end]];
      for (const Key& key : {Key(pair.first, pair.pixel), Key(pair.second, pair.pixel)}) {
        if (auto kept = views.extract(key)) {
          needed.insert(std::move(kept));
        } else if (needed.try_emplace(key).second) {
          missing.push_back(key);
        }
      }
    }
    views = std::move(needed);
    run.for_each(missing.size(), [&](std::size_t k) {
      views.at(missing[k]) = level.view(missing[k].first, missing[k].second);
    });
    run.for_each(end - begin, [&](std::size_t k) {
      const auto [first, second, pixel] = level.pairs[wanted[begin + k]];
      level.measure(wanted[begin + k], views.at({first, pixel}), views.at({second, pixel}));
    });
  }
}

}  // namespace

void register_images(std::span<const std::function<Level()>> levels, Run& run) {
  for (const auto& plan : levels) {
    const Level level = plan();
    std::vector<std::size_t> wanted(level.pairs.size());
    std::iota(wanted.begin(), wanted.end(), 0);
    for (int round = 0; round < level.most_rounds && !wanted.empty(); ++round) {
      measure_pairs(level, wanted, run);
      wanted = level.solve();
    }
  }
}

}  // namespace jetmatch
