#include "jetmatch/measure/dye_tracks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>
#include <set>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Lines are tried through pairs of seeds, which are the brightest ridges in cubes of this side.
constexpr double kSeedCubeUm = 100;
constexpr std::size_t kMostSeeds = 2500;
constexpr std::size_t kPartners = 48;
constexpr double kNearestPartnerUm = 500;
constexpr double kFarthestPartnerUm = 2500;
constexpr int kMostTrials = 200;

// Within this distance, other dye must come to less than a share of the track's own.
constexpr double kSurroundUm = 600;
constexpr double kMostBeside = 0.7;
// The shanks of a probe are this parallel, and none has under this share of another's dye.
constexpr double kParallelDeg = 6;
constexpr double kEchoShare = 0.45;
// A shank has less than this share of its middle's dye at the edge of its reach.
constexpr double kMostAtEdge = 0.75;

using Points = std::vector<TrackPoint>;

Points seeds_of(Points ridges) {
  std::ranges::stable_sort(ridges, std::greater(), &TrackPoint::contrast);
  std::set<std::array<long, 3>> taken;
  Points seeds;
  for (const TrackPoint& ridge : ridges) {
    const MicronPoint p = 1 / kSeedCubeUm * ridge.point;
    if (taken.insert({std::lround(p.ap), std::lround(p.dv), std::lround(p.ml)}).second)
      seeds.push_back(ridge);
    if (seeds.size() == kMostSeeds) break;
  }
  return seeds;
}

struct Proposal {
  double support = 0;
  MicronPoint from;
  MicronPoint to;

  [[nodiscard]] TrackLine line() const { return TrackLine::through(from, to); }
  bool operator<(const Proposal& other) const { return support < other.support; }
};

// For each seed, the best of a few lines through it.
std::vector<Proposal> propose(const Points& seeds, Run& run) {
  std::vector<Proposal> proposals(seeds.size());
  run.for_each("Seeking tracks", seeds.size(), [&](std::size_t i) {
    std::vector<MicronPoint> partners;
    for (const TrackPoint& other : seeds) {
      const double um = length(other.point - seeds[i].point);
      if (um > kNearestPartnerUm && um < kFarthestPartnerUm) partners.push_back(other.point);
    }
    const std::size_t count = std::min(partners.size(), kPartners);
    for (std::size_t k = 0; k < count; ++k) {
      Proposal proposal{0, seeds[i].point, partners[spread_index(k, count, partners.size())]};
      proposal.support = support_of(proposal.line(), seeds, kDyeReachUm);
      proposals[i] = std::max(proposals[i], proposal);
    }
  });
  std::erase_if(proposals, [](const Proposal& proposal) { return proposal.support == 0; });
  return proposals;
}

bool owns(const Track& track, const TrackPoint& p, double reach_um) {
  return track.line.distance(p.point) < reach_um &&
         track.line.along(p.point) < track.length_um + 2 * kDyeReachUm;
}

double spread_of(const Track& track) {
  return median_of(measured(track.points, [](const TrackPoint& p) { return p.spread_um; }));
}

// Dye fades away from a shank. A sheet, such as the meninges, is as bright at the edge of a line's
// reach as in its middle.
bool has_core(const Track& track) {
  std::array<double, 3> thirds{};
  for (const TrackPoint& p : track.points) {
    const auto third = static_cast<int>(3 * track.line.distance(p.point) / kDyeReachUm);
    thirds[std::min(third, 2)] += p.contrast * p.contrast;
  }
  return thirds[2] < kMostAtEdge * thirds[0];
}

// A line through a layer or a cloud has as much beside it as on it. The other shanks of a probe do
// not count against it, but being the echo of one does: on a misplaced section, or in dye that has
// spread to the next.
bool stands_alone(const DyedTrack& track, std::span<const DyedTrack> tracks, Points beside) {
  // Squared, so that a faint halo weighs little, and capped, so that a speck does too.
  const auto energy_of = [&](const Points& points) {
    double sum = 0;
    for (const TrackPoint& p : points) sum += std::pow(std::min(p.contrast, track.brightness), 2);
    return sum;
  };
  const double own = energy_of(track.points);
  std::erase_if(beside, [&](const TrackPoint& p) { return !owns(track, p, kSurroundUm); });
  for (const Track& other : tracks) {
    if (dot(other.line.direction, track.line.direction) < std::cos(to_radians(kParallelDeg)))
      continue;
    const double apart = other.line.distance(track.line.at(track.length_um / 2));
    if ((apart < 2 * kDyeReachUm && own < kEchoShare * energy_of(other.points)) ||
        (apart < spread_of(track) + spread_of(other) && &other < &track))
      return false;
    if (&other == &track || has_core(other))
      std::erase_if(beside, [&](const TrackPoint& p) { return owns(other, p, kDyeReachUm); });
  }
  return energy_of(beside) < kMostBeside * own;
}

// Shanks that follow each other within a section can be joined up wrongly, which leaves lines over.
std::vector<Track> lone_tracks(std::span<const DyedTrack> tracks, const Points& ridges) {
  std::vector<DyedTrack> lone;
  std::vector<DyedTrack> rest;
  for (const DyedTrack& track : tracks)
    (stands_alone(track, tracks, ridges) ? lone : rest).push_back(track);
  for (DyedTrack& track : lone) {
    const auto is_rival = [&](const DyedTrack& other) {
      return track.line.distance(other.line.at(other.length_um / 2)) < kSurroundUm &&
             other.brightness * other.length_um > kEchoShare * track.brightness * track.length_um;
    };
    if (std::ranges::any_of(rest, is_rival))
      track.doubt("dye beside it could not be parted into shanks, so check it or click them");
  }
  return {lone.begin(), lone.end()};
}

}  // namespace

std::vector<Track> find_dye_tracks(Points ridges, const SectionPlanes& planes, const Atlas& atlas,
                                   Run& run) {
  const Points all = ridges;
  Points seeds = seeds_of(ridges);
  std::priority_queue<Proposal> queue({}, propose(seeds, run));
  std::vector<DyedTrack> tracks;
  std::vector<TrackLine> tried;
  while (!queue.empty() && std::ssize(tried) < kMostTrials) {
    run.throw_if_cancelled();
    Proposal proposal = queue.top();
    queue.pop();
    const auto repeats = [&](const TrackLine& line) {
      return std::max(line.distance(proposal.from), line.distance(proposal.to)) < kDyeReachUm / 2;
    };
    if (std::ranges::any_of(tried, repeats)) continue;
    // Each track that is found takes its dye away from the other proposals.
    if (const double left = support_of(proposal.line(), seeds, kDyeReachUm);
        left < proposal.support) {
      proposal.support = left;
      if (left > 0) queue.push(proposal);
      continue;
    }
    tried.push_back(proposal.line());
    const std::optional<DyedTrack> track = follow_dye(proposal.line(), ridges, planes, atlas);
    if (!track) continue;
    const auto is_its = [&](const TrackPoint& p) { return owns(*track, p, kDyeReachUm); };
    std::erase_if(ridges, is_its);
    std::erase_if(seeds, is_its);
    tracks.push_back(*track);
  }
  return lone_tracks(tracks, all);
}

}  // namespace jetmatch
