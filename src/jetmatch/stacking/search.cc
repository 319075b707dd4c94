#include "jetmatch/stacking/search.h"

#include <algorithm>

#include "jetmatch/registration/rigid_match.h"

namespace jetmatch::serial {
namespace {

// The larger section is searched at this diameter, in pixels, with nodes this far apart.
constexpr double kDiameter = 48;
constexpr int kNodeSpacing = 6;
// At the rim, half a step is 3 pixels: within the reach of phase.
constexpr int kTurns = 24;
// How far the centres may be from each other, in pixels: farther with no outline to centre on.
constexpr double kOutlinedReach = 8;
constexpr double kFramedReach = 16;
// Magnitudes only propose. So many peaks at most are checked by phase, if they lie within the
// margin of the highest or nothing so far agrees convincingly.
constexpr int kMostChecks = 4;
constexpr double kPeakMargin = 0.015;
constexpr double kConvincingAgreement = 0.7;
// Beyond this, the other face could not agree notably better, and is not searched.
constexpr double kUnbeatableAgreement = 0.95;
// Sizes that differ by more than this factor may be a difference in magnification.
constexpr double kNotableSizeRatio = 1.12;

constexpr double kFarTurn = to_radians(50);
// Among sections mounted alike, a far turn keeps this share of its agreement.
constexpr double kFarTurnCredit = 0.7;

struct Proposal {
  // From the frame, which is the first section's own, to the second section.
  Affine2 map;
  double similarity = 0;
};

// The turns at which the graph of `a` fits `b` better than at the turns beside them.
std::vector<Proposal> peaks(const JetView& a, const JetView& b, PixelPoint a_centre,
                            PixelPoint b_centre, bool mirrored, int turns, double reach) {
  std::vector<Proposal> tried;
  for (int turn = 0; turn < turns; ++turn) {
    const Affine2 start = Affine2::translation(b.to_frame.inverse()(b_centre)) *
                          Affine2::rotation(2 * std::numbers::pi * turn / turns) *
                          Affine2::scaling(mirrored ? -1 : 1, 1) *
                          Affine2::translation(-1 * a.to_frame.inverse()(a_centre));
    const RigidMatch match =
        match_rigid(a.graph, b.field, start, {.reach = reach, .step = 4, .precision = 4});
    tried.push_back({b.to_frame * match.map * a.to_frame.inverse(), match.similarity});
  }
  std::vector<Proposal> result;
  for (int turn = 0; turn < turns; ++turn) {
    if (tried[turn].similarity >= std::max(tried[(turn + 1) % turns].similarity,
                                           tried[(turn + turns - 1) % turns].similarity)) {
      result.push_back(tried[turn]);
    }
  }
  return result;
}

}  // namespace

bool turns_far(const Affine2& map) { return std::abs(shape_of(map)[0]) > kFarTurn; }

PairSearch search_pair(const Series& series, int first, int second, Model model, bool mounted_alike,
                       Viewer& viewer) {
  const Slice& a = series.slices[first];
  const Slice& b = series.slices[second];
  const Shade b_shade = series.shade(second);
  const double ratio = b.diameter / a.diameter;
  const bool rescales =
      model >= Model::kSimilarity && std::max(ratio, 1 / ratio) > kNotableSizeRatio;
  const double pixel = (rescales ? a.diameter : std::max(a.diameter, b.diameter)) / kDiameter;
  const JetView a_view = view_of(a, series.shade(first), {}, pixel, kNodeSpacing, viewer);
  std::vector<JetView> b_views;
  if (rescales) b_views.push_back(view_of(b, b_shade, {}, pixel * ratio, 0, viewer));
  if (!rescales || ratio < 2) b_views.push_back(view_of(b, b_shade, {}, pixel, 0, viewer));

  const int turns = model == Model::kTranslation ? 1 : kTurns;
  const double reach =
      a.kind == Slice::Kind::kOutlined && b.kind == a.kind ? kOutlinedReach : kFramedReach;
  PairSearch search{first, second};
  for (const bool mirrored : {false, true}) {
    if (mirrored && search.overlays[0].agreement > kUnbeatableAgreement && !a.mirrored &&
        !b.mirrored) {
      search.overlays[1].map = search.overlays[0].map * Affine2{-1, 0, 2 * a.centre.x};
      break;
    }
    std::vector<Proposal> proposals;
    for (const JetView& b_view : b_views) {
      std::ranges::copy(peaks(a_view, b_view, a.centre, b.centre, mirrored, turns, reach),
                        std::back_inserter(proposals));
    }
    std::ranges::stable_sort(proposals, std::greater(), &Proposal::similarity);
    proposals.resize(std::min<std::size_t>(proposals.size(), kMostChecks));

    Overlay& best = search.overlays[mirrored];
    best.map = proposals.front().map;
    for (const Proposal& proposal : proposals) {
      const double so_far = std::max(search.overlays[0].agreement, search.overlays[1].agreement);
      if (proposal.similarity < proposals.front().similarity - kPeakMargin &&
          so_far > kConvincingAgreement) {
        break;
      }
      const JetView laid = view_of(b, b_shade, {proposal.map.inverse()}, pixel, 0, viewer);
      const ViewMatch match =
          match_views(a_view, laid, Emphasis::kContrast, model, kFormTolerance, 2);
      const double credit = mounted_alike && turns_far(proposal.map) ? kFarTurnCredit : 1;
      if (credit * match.agreement > best.agreement)
        best = {proposal.map * match.motion.map, credit * match.agreement};
    }
  }
  return search;
}

}  // namespace jetmatch::serial
