#include "jetmatch/series/faces.h"

#include <array>
#include <cmath>

#include "jetmatch/base/statistics.h"
#include "jetmatch/series/chain.h"

namespace jetmatch {
namespace {

// Below this, a section's own bends hide which way it tilts.
constexpr double kVisibleTiltDeg = 1.2;
constexpr std::size_t kLeastToCompare = 3;
// Gains of more nats than this vary by a factor, and smaller ones by a sum. So they are compared by
// their inverse hyperbolic sine, in which they scatter by at least this much.
constexpr double kLargeGainNats = 3;
constexpr double kLeastScatter = 0.35;
// One that lies face down has made up for it by its depth, and regains only this share of the loss.
constexpr double kRegained = 0.7;
constexpr double kRegainedSd = 0.2;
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
  // Some levels of the brain show a tilt far better than others, and its own shape may even reverse
  // it for a while. Only where half lie face down is the usual gain no guide to that.
  const auto gains =
      measured(gains_in_nats, [](double nats) { return std::asinh(nats / kLargeGainNats); });
  const auto sizes = measured(gains, [](double gain) { return std::abs(gain); });
  std::vector<double> usual;
  std::vector<double> usual_size;
  for (int i = 0; i < std::ssize(sizes); ++i) {
    usual.push_back(usual_near(gains, i));
    usual_size.push_back(usual_near(sizes, i));
  }
  std::vector<double> best;
  double most = -HUGE_VAL;
  for (const auto [share, prior] : kMountings) {
    for (double scatter = kLeastScatter; scatter < 2; scatter *= 1.3) {
      double evidence = std::log(prior);
      std::vector<double> chances;
      for (std::size_t i = 0; i < usual.size(); ++i) {
        const double gain = gains[i];
        const double face_up = share < 0.5 ? usual[i] : -usual_size[i];
        const double lost = std::max(0.0, -face_up);
        const double down =
            share * density(gain - kRegained * lost, std::hypot(scatter, kRegainedSd * lost));
        const double either = down + (1 - share) * density(gain - face_up, scatter);
        evidence += std::log(either);
        chances.push_back(down / either);
      }
      if (evidence > most) std::tie(most, best) = std::tie(evidence, chances);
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
