#include "jetmatch/stacking/search.h"

#include <algorithm>

#include "jetmatch/registration/rigid_match.h"

namespace jetmatch::serial {
namespace {

// The first section is searched at this diameter, in pixels.
constexpr double kDiameter = 48;
// At the rim, half a step is 3 pixels: within the reach of phase.
constexpr int kTurns = 24;

// How one section's graph is moved over the other, in pixels.
struct Sweep {
  int node_spacing;
  // Of the part of the graph that is used, in diameters.
  double radius;
  RigidOptions slide;
};
constexpr Sweep kOutlinedSweep{6, HUGE_VAL, {.reach = 8, .step = 4, .precision = 2}};
// With no outline to go by, the search must be wider and denser. The corners are left out, or the
// turns at which the two frames cover each other would win.
constexpr Sweep kFieldSweep{4, 0.4, {.reach = 16, .step = 2, .precision = 2}};

// So many peaks of the magnitudes' similarity, at most, are checked by phase.
constexpr std::size_t kMostChecks = 4;
// Where only coarse scales are shared, each round of that check removes part of the error.
constexpr int kMostRounds = 4;
// A turn's log odds fall by these multiples of the logarithms of the two mismatches (near a
// logistic fit to seven series). As anatomy changes, magnitudes stay alike for longer than phases
// do.
constexpr double kMagnitudeWeight = 18;
constexpr double kPhaseWeight = 4;
constexpr double kLeastMismatch = 0.02;
// No one pair is believed beyond these log odds.
constexpr double kMostEvidence = 8;
// Beyond this, the other face could not agree notably better, and is not searched.
constexpr double kUnbeatableAgreement = 0.95;
// Sections that differ in size by more than this factor are also compared at one size, since
// either the specimen or the magnification may have changed. Beyond the second, only so.
constexpr double kNotableSizeRatio = 1.05;
constexpr double kLargestSizeRatio = 2;

double evidence_of(double similarity, double agreement) {
  return -kMagnitudeWeight * std::log(1 - similarity + kLeastMismatch) -
         kPhaseWeight * std::log(1 - agreement + kLeastMismatch);
}

struct Proposal {
  // From the frame, which is the first section's own, to the second section.
  Affine2 map;
  double similarity = 0;
};

JetView within(JetView view, PixelPoint centre, double radius) {
  for (int i = 0; const PixelPoint node : view.graph.lattice.nodes()) {
    view.graph.weights[i++] *= length(view.to_frame(node) - centre) <= radius ? 1 : 0;
  }
  return view;
}

// The turns at which the graph of `a` fits `b` better than at the turns beside them.
std::vector<Proposal> peaks(const JetView& a, const JetView& b, PixelPoint a_centre,
                            PixelPoint b_centre, bool mirrored, int turns,
                            const RigidOptions& slide) {
  std::vector<Proposal> tried;
  for (int turn = 0; turn < turns; ++turn) {
    const Affine2 start = Affine2::translation(b.to_frame.inverse()(b_centre)) *
                          Affine2::rotation(2 * std::numbers::pi * turn / turns) *
                          Affine2::scaling(mirrored ? -1 : 1, 1) *
                          Affine2::translation(-1 * a.to_frame.inverse()(a_centre));
    const RigidMatch match = match_rigid(a.graph, b.field, start, slide);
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

// Refines the proposals that could still rival the best, were their phases to agree fully.
std::vector<Overlay> checked(std::vector<Proposal> proposals,
                             const std::function<ViewMatch(const Affine2&)>& refine) {
  std::ranges::stable_sort(proposals, std::greater(), &Proposal::similarity);
  std::vector<Overlay> overlays;
  double unlisted = -HUGE_VAL;
  for (const auto& [map, similarity] : proposals) {
    if (overlays.size() == kMostChecks || evidence_of(similarity, 1) < unlisted) break;
    const ViewMatch match = refine(map);
    overlays.push_back(
        {map * match.motion.map, match.agreement, evidence_of(similarity, match.agreement)});
    unlisted = std::max(unlisted, overlays.back().evidence - kMostEvidence);
  }
  std::ranges::stable_sort(overlays, std::greater(), &Overlay::evidence);
  if (overlays.size() == kMostChecks) unlisted = std::max(unlisted, overlays.back().evidence);
  for (Overlay& overlay : overlays) overlay.evidence = std::max(0.0, overlay.evidence - unlisted);
  return overlays;
}

// The map with whatever `model` does not allow taken out about `centre`.
Affine2 limited_to(Model model, const Affine2& map, PixelPoint centre) {
  Shape shape = shape_of(map);
  std::fill(shape.begin() + free_shape_terms(model), shape.end(), 0);
  return Affine2::translation(map(centre)) * map_of(shape, {}) *
         Affine2::scaling(map.determinant() < 0 ? -1 : 1, 1) * Affine2::translation(-1 * centre);
}

}  // namespace

PairSearch search_pair(const Series& series, int first, int second, Model model, Viewer& viewer) {
  const Slice& a = series.slices[first];
  const Slice& b = series.slices[second];
  const Shade b_shade = series.shade(second);
  const double ratio = b.diameter / a.diameter;
  const bool rescales = std::max(ratio, 1 / ratio) > kNotableSizeRatio;
  const double pixel = a.diameter / kDiameter;
  const Sweep& sweep =
      a.kind == Slice::Kind::kOutlined && b.kind == a.kind ? kOutlinedSweep : kFieldSweep;
  const JetView a_view = view_of(a, series.shade(first), {}, pixel, sweep.node_spacing, viewer,
                                 ViewParts::kMagnitudesToo);
  const JetView a_middle = within(a_view, a.centre, sweep.radius * a.diameter);
  std::vector<JetView> b_views;
  const auto add_view = [&](double size) {
    b_views.push_back(view_of(b, b_shade, {}, size, 0, viewer, ViewParts::kMagnitudesToo));
  };
  if (rescales) add_view(pixel * ratio);
  if (ratio < kLargestSizeRatio) add_view(pixel);
  const auto refine = [&](const Affine2& map) {
    return match_views(a_view, view_of(b, b_shade, {map.inverse()}, pixel, 0, viewer),
                       Emphasis::kShared, Model::kAffine, kFormTolerance, kMostRounds);
  };

  const int turns = model == Model::kTranslation ? 1 : kTurns;
  PairSearch search{first, second};
  auto& [same, turned] = search.overlays;
  for (const bool mirrored : {false, true}) {
    if (mirrored && same.front().agreement > kUnbeatableAgreement && !a.mirrored && !b.mirrored) {
      turned = {{same.front().map * Affine2{-1, 0, 2 * a.centre.x}}};
      break;
    }
    std::vector<Proposal> proposals;
    for (const JetView& b_view : b_views) {
      std::ranges::copy(peaks(a_middle, b_view, a.centre, b.centre, mirrored, turns, sweep.slide),
                        std::back_inserter(proposals));
    }
    search.overlays[mirrored] = checked(std::move(proposals), refine);
    for (Overlay& overlay : search.overlays[mirrored]) {
      overlay.map = limited_to(model, overlay.map, a.centre);
    }
  }
  return search;
}

}  // namespace jetmatch::serial
