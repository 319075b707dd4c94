#include "jetmatch/stacking/repair.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>
#include <utility>
#include <vector>
#include "jetmatch/image/mask.h"
#include "jetmatch/registration/search_grid.h"
#include "jetmatch/stacking/torn.h"

namespace jetmatch::serial {
namespace {

// The section's diameter in pixels: first for a pose that the tear has pulled far off, and then for
// the fragments.
enum Scale { kRough, kFine };
constexpr std::array kDiameters = {55.0, 110.0};
// In pixels. The smallest fragment then has a few nodes.
constexpr int kNodeSpacing = 4;
// The second round sees each fragment beside the others where they belong.
constexpr int kRounds = 2;
// A fragment moves only if its agreement with every neighbour grows by this much. One whose shape
// changes from section to section finds some better place by chance.
constexpr double kLeastFragmentGain = 0.15;
// It must then agree with them better than a blob does with any other, on average.
constexpr double kLeastAgreement = 0.45;
// And the section as a whole must gain this much, as it does from a fiftieth of its tissue.
constexpr double kLeastSectionGain = 0.005;
// An end section has no neighbour beyond it to vouch for a real change of anatomy.
constexpr double kLeastGainAtEnd = 0.05;
// Mending takes strain out of a pose. If it adds this much, as the logarithm of a stretch, the
// largest fragment was drawn over anatomy that it does not have.
constexpr double kMostAddedStrain = 0.1;

double strain_of(const Piece& pose) {
  const auto [turn, size, wide, diagonal] = shape_of(pose.affine);
  return std::hypot(size, wide, diagonal);
}

// How a section's fragments lie.
struct Layout {
  // From the puzzle's pixels to the frame.
  Affine2 to_frame;
  std::vector<Affine2> motions;
};

class Repairer {
 public:
  Repairer(const TornSlice& torn, const Piece& pose, const Series& series,
           std::span<const Piece> poses, std::span<const int> neighbours, Viewer& viewer)
      : torn_(torn),
        jigsaw_(torn.jigsaw()),
        viewer_(viewer),
        as_posed_{pose.affine * jigsaw_.to_image(),
                  std::vector<Affine2>(jigsaw_.puzzle().fragments.count)} {
    for (const Scale scale : {kRough, kFine}) {
      pixels_[scale] = std::sqrt(std::abs(pose.affine.determinant())) *
                       std::max(torn.slice().diameter / kDiameters[scale], torn.slice().pixel);
    }
    for (const int i : neighbours) {
      neighbours_.push_back({series.slices[i], series.shade(i), poses[i]});
      const Neighbour& added = neighbours_.back();
      for (const Scale scale : {kRough, kFine})
        targets_[scale].push_back(
            view_of(added.slice, added.shade, added.pose, pixels_[scale], 0, viewer));
    }
  }

  [[nodiscard]] std::optional<Repair> repair(double least_gain) const {
    Layout unmended = as_posed_;
    for (const Scale scale : {kRough, kFine}) {
      JetView seen = view(unmended, scale);
      unmended.to_frame = step_of(0, unmended, seen, scale) * unmended.to_frame;
    }
    const Pattern pattern = pattern_at(unmended.to_frame);
    std::optional<Layout> best;
    double gain = least_gain;
    for (const Pattern* guide : {&pattern, static_cast<const Pattern*>(nullptr)}) {
      const std::vector<Affine2> motions = reassemble(jigsaw_.puzzle(), guide, unmended.motions);
      Layout layout{unmended.to_frame * motions[0], jigsaw_.notable(motions)};
      if (layout.motions == unmended.motions) continue;
      for (int round = 0; round < kRounds; ++round) refine(layout);
      if (strain_of(pose_of(layout)) > strain_of(pose_of(as_posed_)) + kMostAddedStrain) continue;
      keep_convincing(layout);
      if (layout.motions == unmended.motions) continue;
      // What the new pose gains by itself is no reason to move a fragment.
      const double own_gain =
          agreement(layout) -
          std::max(agreement(as_posed_), agreement({layout.to_frame, unmended.motions}));
      if (!(own_gain > gain)) continue;
      best = std::move(layout);
      gain = own_gain;
    }
    if (!best) return std::nullopt;
    return Repair{torn_.mended(best->motions), pose_of(*best), gain};
  }

 private:
  struct Neighbour {
    const Slice& slice;
    Shade shade;
    const Piece& pose;
  };

  [[nodiscard]] Piece pose_of(const Layout& layout) const {
    return {layout.to_frame * jigsaw_.to_image().inverse()};
  }

  [[nodiscard]] JetView view(const Layout& layout, Scale scale) const {
    return view_of(torn_.moved(layout.motions), torn_.shade(), pose_of(layout), pixels_[scale],
                   kNodeSpacing, viewer_);
  }

  // The mean of the neighbours, on the puzzle's pixels.
  [[nodiscard]] Pattern pattern_at(const Affine2& to_frame) const {
    const cv::Size size = jigsaw_.puzzle().picture.size();
    const auto count = static_cast<double>(neighbours_.size());
    Pattern pattern{Image(size, 0.0F), Image(size, 0.0F)};
    for (const auto& [slice, shade, pose] : neighbours_) {
      const Image fine = render(slice, shade, {to_frame.inverse() * pose.affine},
                                {{}, size * Jigsaw::kFiner}, 1.0 / Jigsaw::kFiner);
      pattern.picture += resized(fine, size) / count;
      pattern.tissue += resized(share_of(tissue_in(fine)), size) / count;
    }
    return pattern;
  }

  // The weights of the nodes of `seen`, with 0 for those that are not on the fragment.
  [[nodiscard]] std::vector<float> weights_on(int fragment, const Layout& layout,
                                              const JetView& seen) const {
    const Mask own = (jigsaw_.fine_fragments().nearest == fragment) & jigsaw_.fine_tissue();
    const Affine2 to_fine = Affine2::scaling(Jigsaw::kFiner, Jigsaw::kFiner) *
                            (layout.to_frame * layout.motions[fragment]).inverse() * seen.to_frame;
    std::vector<float> weights = seen.graph.weights;
    for (int node = 0; const PixelPoint p : mapped_nodes(seen.graph.lattice, to_fine)) {
      const cv::Point at(cvFloor(p.x), cvFloor(p.y));
      if (!cv::Rect({}, own.size()).contains(at) || own(at) == 0) weights[node] = 0;
      ++node;
    }
    return weights;
  }

  // The map of the frame that takes a fragment to the mean of where the neighbours would have it.
  // The largest also sets the section's size and proportions. `seen` is left as it was.
  [[nodiscard]] Affine2 step_of(int fragment, const Layout& layout, JetView& seen,
                                Scale scale) const {
    std::vector<float> all = std::exchange(seen.graph.weights, weights_on(fragment, layout, seen));
    const PixelPoint centre = centre_of(fragment, layout);
    const double share = 1.0 / static_cast<double>(neighbours_.size());
    Shape shape{};
    PixelPoint shift;
    for (const JetView& target : targets_[scale]) {
      const Affine2 map =
          match_views(seen, target, Emphasis::kContrast,
                      fragment == 0 ? Model::kAffine : Model::kRigid, kFormTolerance, 2)
              .motion.map;
      shift = shift + share * (map(centre) - centre);
      for (int term = 0; const double value : shape_of(map)) shape[term++] += share * value;
    }
    seen.graph.weights = std::move(all);
    return Affine2::translation(shift) * map_of(shape, centre);
  }

  [[nodiscard]] PixelPoint centre_of(int fragment, const Layout& layout) const {
    return layout.to_frame(layout.motions[fragment](jigsaw_.centre_of(fragment)));
  }

  // Follows the phases on each fragment that moves, and on the largest.
  void refine(Layout& layout) const {
    JetView seen = view(layout, kFine);
    const Affine2 to_frame = step_of(0, layout, seen, kFine) * layout.to_frame;
    for (int i = 1; i < std::ssize(layout.motions); ++i) {
      if (layout.motions[i] == Affine2()) continue;
      const Affine2 motion = to_frame.inverse() * step_of(i, layout, seen, kFine) *
                             layout.to_frame * layout.motions[i];
      const PixelPoint centre = jigsaw_.centre_of(i);
      layout.motions[i] =
          Affine2::translation(motion(centre) - centre) * map_of({shape_of(motion)[0]}, centre);
    }
    layout.to_frame = to_frame;
  }

  // With each neighbour.
  [[nodiscard]] std::vector<double> agreements(const JetView& seen, const Graph& graph) const {
    std::vector<double> result;
    for (const JetView& target : targets_[kFine]) {
      result.push_back(
          compare_phases(graph, target.phases,
                         mapped_nodes(graph.lattice, target.to_frame.inverse() * seen.to_frame))
              .agreement);
    }
    return result;
  }

  [[nodiscard]] double agreement(const Layout& layout) const {
    const JetView seen = view(layout, kFine);
    return cv::mean(agreements(seen, seen.graph))[0];
  }

  // Puts back as they were mounted the fragments that gain too little by moving.
  void keep_convincing(Layout& layout) const {
    const Layout unmended{layout.to_frame, as_posed_.motions};
    const JetView seen_before = view(unmended, kFine);
    const JetView seen_after = view(layout, kFine);
    const auto agreements_of = [&](int fragment, const Layout& lying, const JetView& seen) {
      Graph graph = seen.graph;
      graph.weights = weights_on(fragment, lying, seen);
      return agreements(seen, graph);
    };
    std::vector<Affine2> kept = jigsaw_.notable(layout.motions);
    for (int i = 1; i < std::ssize(kept); ++i) {
      if (kept[i] == Affine2()) continue;
      const std::vector<double> before = agreements_of(i, unmended, seen_before);
      const std::vector<double> after = agreements_of(i, layout, seen_after);
      if (cv::mean(after)[0] < kLeastAgreement) kept[i] = {};
      for (std::size_t k = 0; k < after.size(); ++k) {
        if (!(after[k] > before[k] + kLeastFragmentGain)) kept[i] = {};
      }
    }
    layout.motions = std::move(kept);
  }

  const TornSlice& torn_;
  const Jigsaw& jigsaw_;
  Viewer& viewer_;
  Layout as_posed_;
  std::vector<Neighbour> neighbours_;
  // By Scale.
  std::array<double, 2> pixels_{};
  std::array<std::vector<JetView>, 2> targets_;
};

}  // namespace

std::optional<Repair> propose_repair(const Series& series, std::span<const Piece> poses,
                                     int section, std::span<const int> neighbours, Viewer& viewer) {
  const TornSlice torn(series.slices[section], series.shade(section));
  if (!torn.jigsaw().has_pieces()) return std::nullopt;
  const bool at_end = section == 0 || section == series.size() - 1;
  return Repairer(torn, poses[section], series, poses, neighbours, viewer)
      .repair(at_end ? kLeastGainAtEnd : kLeastSectionGain);
}

}  // namespace jetmatch::serial
