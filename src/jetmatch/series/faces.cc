#include "jetmatch/series/faces.h"

#include <array>
#include <cmath>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Below this, a section's own bends hide which way it tilts.
constexpr double kVisibleTiltDeg = 1.2;
constexpr std::size_t kLeastToCompare = 3;
// Gains scatter by at least this, in nats, and by this share of the usual loss, since small
// sections show less of a tilt.
constexpr double kLeastScatter = 0.4;
constexpr double kLeastScatterShare = 0.25;
// A section is looked at if it may lie face down with this chance.
constexpr double kNotableChance = 0.3;

// Sections from the knife, careless mounting, and free-floating sections.
struct Mounting {
  double face_down;
  double prior;
};
constexpr std::array kMountings = {Mounting{0.01, 0.8}, Mounting{0.12, 0.15}, Mounting{0.5, 0.05}};

// Student's density with six degrees of freedom, up to a constant.
double density(double miss, double scatter) {
  return std::pow(1 + std::pow(miss / scatter, 2) / 6, -3.5) / scatter;
}

bool face_is_open(const Member& member) {
  const Constraints& known = member.known;
  return member.fit && known.mirrored && !member.face_is_given &&
         std::abs(known.tilt_ml_deg.value_or(0)) > kVisibleTiltDeg &&
         !(known.side && member.fit->extent != Hemisphere::kWhole);
}

}  // namespace

std::vector<double> chances_of_face_down(std::span<const double> gains_in_nats) {
  const double size =
      median_of(measured(gains_in_nats, [](double gain) { return std::abs(gain); }));
  std::vector<double> best;
  double most = -HUGE_VAL;
  for (const auto [share, prior] : kMountings) {
    for (double loss = 0; loss <= 1.5 * size; loss += size / 8 + 1e-9) {
      for (double scatter = std::max(kLeastScatter, kLeastScatterShare * loss);
           scatter < kLeastScatter + 3 * size + 1e-9; scatter *= 1.3) {
        double evidence = std::log(prior);
        std::vector<double> chances;
        for (const double gain : gains_in_nats) {
          const double down = share * density(gain - loss, scatter);
          const double either = down + (1 - share) * density(gain + loss, scatter);
          evidence += std::log(either);
          chances.push_back(down / either);
        }
        if (evidence > most) std::tie(most, best) = std::tie(evidence, chances);
      }
    }
  }
  return best;
}

void infer_faces(const Placer& placer, std::span<Member> members) {
  const AtlasViews& views = placer.views;
  std::vector<Member*> open;
  for (Member& member : members) {
    if (face_is_open(member)) open.push_back(&member);
  }
  if (open.size() < kLeastToCompare) return;
  std::vector<double> gains(open.size());
  placer.run.for_each("checking faces", open.size(), [&](std::size_t i) {
    const Member& member = *open[i];
    const Fit twin{views.reflected(member.fit->plane), opposite(member.fit->extent)};
    const Refiner refiner(views, *member.specimen, twin);
    gains[i] = (refiner.refined(twin, member.known, 2).score -
                refiner.aligned(*member.fit, member.known).score) /
               score_per_nat(*member.fit);
  });
  const std::vector<double> chances = chances_of_face_down(gains);
  placer.run.for_each("checking faces", open.size(), [&](std::size_t i) {
    Member& member = *open[i];
    if (chances[i] > 0.5) {
      member.known.mirrored = !*member.known.mirrored;
      member.locate(placer);
      member.side_source = SideSource::kInferred;
      member.doubts.emplace_back(
          "seems to lie face down: its left-right tilt is opposite to the series', so it was "
          "mirrored");
    } else if (chances[i] > kNotableChance) {
      member.doubts.emplace_back("may lie face down, as others of its series do");
    }
  });
}

}  // namespace jetmatch
