#include "jetmatch/series/mending.h"

#include <memory>
#include <optional>
#include <utility>

namespace jetmatch {
namespace {

constexpr int kMostProposals = 2;
constexpr int kRefiningRounds = 2;
// A score gains up to this by chance, so a piece is moved only for more.
constexpr double kLeastGain = 0.005;
// Edges that meet are evidence too, for a gap can pass for a fissure. This much for all the tissue.
constexpr double kMeetingEdges = 0.035;

void take(Mended mended, Member& member) {
  member.mended = std::make_shared<const Mended>(std::move(mended));
  member.specimen = &member.mended->specimen;
}

// Proposals go on while the atlas prefers them.
void improve(const Placer& placer, const Mender& mender, const Constraints& known, RefinedFit& fit,
             Member& member) {
  for (int round = 0; round < kMostProposals; ++round) {
    std::optional<Mended> proposal = mender.by_atlas(placer.views, fit, member.pieces());
    if (!proposal) return;
    const RefinedFit after =
        Refiner(placer.views, proposal->specimen, fit).refined(fit, known, kRefiningRounds);
    const bool moves_more = proposal->pieces.pieces.size() > member.pieces().pieces.size();
    if (!(after.score > fit.score + (moves_more ? kLeastGain : 0))) return;
    fit = after;
    take(std::move(*proposal), member);
  }
}

}  // namespace

void mend(const Placer& placer, Member& member) {
  const Mender mender(*member.as_mounted);
  member.has_pieces = mender.has_pieces();
  std::optional<Mended> closed = member.has_pieces ? mender.by_edges() : std::nullopt;
  if (!closed) return;
  const auto best_for = [&](const Specimen& specimen) {
    const Location location = locate(placer.album, placer.views, specimen, member.known);
    return location.fits.empty() ? std::nullopt : std::optional(location.fits.front());
  };
  std::optional<RefinedFit> fit = best_for(*member.specimen);
  if (!fit) return;
  const double needed = fit->score + kLeastGain - kMeetingEdges * closed->moved_share;
  if (const auto after = best_for(closed->specimen); after && after->score > needed) {
    fit = after;
    take(std::move(*closed), member);
  }
  improve(placer, mender, member.known, *fit, member);
}

void mend_in_place(const Placer& placer, Member& member) {
  if (!member.fit || !member.has_pieces) return;
  Constraints known = member.known;
  const Cut cut = placer.views.cut_of(member.fit->plane);
  known.depths = {cut.depth_um, cut.depth_um};
  known.tilt_ml_deg = tilt_of(cut).ml_deg;
  known.tilt_dv_deg = tilt_of(cut).dv_deg;
  improve(placer, Mender(*member.as_mounted), known, *member.fit, member);
}

}  // namespace jetmatch
