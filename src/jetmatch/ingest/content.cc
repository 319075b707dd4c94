#include "jetmatch/ingest/content.h"

#include <algorithm>
#include <map>
#include <vector>

#include "jetmatch/image/background.h"
#include "jetmatch/image/channel_choice.h"
#include "jetmatch/image/likeness.h"

#include "jetmatch/image/frame.h"

#include "jetmatch/image/tissue.h"

namespace jetmatch {
namespace {

constexpr int kGlanceSide = 256;
// The anatomy_score from which a picture shows a section, and not only cells or an injection.
constexpr double kLeastAnatomy = 0.15;
// Where the stain is so faint that none does, this share of the best score serves.
constexpr double kShareOfBestAnatomy = 0.33;
// What spans less than this share of the widest may be an injection site within it.
constexpr double kLeastExtent = 0.6;
// The likeness of neighbouring focal planes, which two dyes seldom reach.
constexpr double kNextPlaneLikeness = 0.85;
// The likeness that is left between the most blurred focal plane and the sharpest.
constexpr double kFarPlaneLikeness = 0.6;
// No section that is mounted on a slide is thicker.
constexpr double kThickestSectionUm = 500;
constexpr double kWidestFocalStepUm = 10;

// Zero if nothing stands out.
double extent_of(const Image& picture) {
  const Tissue tissue = find_tissue(picture);
  return tissue.found() ? spread_of(tissue.mask).size() : 0;
}

struct Glance {
  explicit Glance(const ImageSource& source)
      : picture(read_image(source, {.longest_side = kGlanceSide})) {}

  Image picture;
  Look look = look_of(picture);
  double anatomy = anatomy_score(picture);
  bool shows_anatomy = anatomy >= kLeastAnatomy;
  double extent = extent_of(picture);
};

ChannelVotes votes_among(std::span<const Glance> glances) {
  const double widest = std::ranges::max(glances, {}, &Glance::extent).extent;
  const auto is_wide = [&](const Glance& glance) { return glance.extent >= kLeastExtent * widest; };
  double best = 0;
  for (const Glance& glance : glances) best = std::max(best, is_wide(glance) ? glance.anatomy : 0);
  const auto tells = [&](const Glance& glance) {
    return is_wide(glance) && (glance.shows_anatomy || glance.anatomy > kShareOfBestAnatomy * best);
  };
  ChannelVotes votes;
  for (const Glance& a : glances) {
    for (const Glance& b : glances.first(&a - glances.data())) {
      if (!tells(a) && !tells(b)) continue;
      if (in_register(a.picture, b.picture)) {
        ++votes.together;
      } else if (tells(a) && tells(b) && !roughly_in_register(a.picture, b.picture)) {
        ++votes.apart;
      }
    }
  }
  return votes;
}

// Editors fill in an unknown step as 1, or as the pixel's width.
bool states_focal_step(const ImageInfo& info) {
  const double step = info.plane_spacing_um.value_or(1);
  return step != 1 && step <= kWidestFocalStepUm &&
         std::abs(step - info.pixel_size_um.value_or(1)) > 1e-3 * step;
}

}  // namespace

bool show_the_same(const ImageSource& a, const ImageSource& b) {
  return is_copy(Glance(a).look, Glance(b).look);
}

ChannelVotes vote_on_channels(std::span<const ImageSource> sources) {
  if (sources.empty()) return {};
  return votes_among(std::vector<Glance>(sources.begin(), sources.end()));
}

Planes use_of_planes(const ImageSource& source, const ImageInfo& info) {
  const int last = info.planes - 1;
  if (info.plane_spacing_um.value_or(0) * last > kThickestSectionUm) return Planes::kOne;
  const int middle = info.planes / 2;
  std::map<int, Glance> planes;
  for (const int plane : {0, middle - 1, middle, std::min(middle + 1, last), last}) {
    ImageSource one = source;
    one.selection = {source.selection.scene, Planes::kOne, plane};
    planes.try_emplace(plane, one);
  }
  const auto alike = [&](int a, int b, double least) {
    return likeness(planes.at(a).look, planes.at(b).look) >= least;
  };
  std::vector<Glance> glances;
  for (const auto& [plane, glance] : planes) glances.push_back(glance);
  // A fine focus passes through different cells, so only neighbouring planes need be in register.
  const bool in_focal_steps = states_focal_step(info);
  if (in_focal_steps) glances = {planes.at(middle - 1), planes.at(middle)};
  const ChannelVotes votes = votes_among(glances);
  if (votes.apart > votes.together) return Planes::kOne;

  const bool gradual = (last > 1 || info.plane_spacing_um) &&
                       alike(middle - 1, middle, kNextPlaneLikeness) &&
                       alike(middle, std::min(middle + 1, last), kNextPlaneLikeness);
  if (info.planes_may_be_channels && !gradual) return Planes::kChannels;
  // Sections that were aligned to each other are in register too, but the anatomy changes.
  const auto differ = [&](int a, int b) {
    return planes.at(a).shows_anatomy && planes.at(b).shows_anatomy &&
           !alike(a, b, kFarPlaneLikeness);
  };
  if (!in_focal_steps && (differ(0, last) || differ(middle - 1, middle))) return Planes::kOne;
  const Image& picture = planes.at(middle).picture;
  const bool one_stain = info.colour || info.channels.size() == 1;
  return one_stain && planes.at(middle).shows_anatomy &&
                 find_background(picture).brighter_than_tissue
             ? Planes::kDarkest
             : Planes::kBrightest;
}

}  // namespace jetmatch
