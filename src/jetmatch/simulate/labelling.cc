#include "jetmatch/simulate/labelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

namespace jetmatch {
namespace {

// Nothing but cells is finer than pixels of which this many span the brain.
constexpr double kSmallSidePx = 1000;
constexpr int kMostSide = 32768;
// In grey levels: unlabelled tissue's own glow, and the camera's offset and noise.
constexpr double kGlow = 14;
constexpr double kDark = 4;
constexpr double kCameraNoise = 1;

SectionTruth enlarged(SectionTruth truth, int times) {
  truth.size *= times;
  truth.plane = truth.plane * Affine2::scaling(1.0 / times, 1.0 / times);
  for (Wave& wave : truth.bend) {
    wave.amplitude = times * wave.amplitude;
    wave.frequency = 1.0 / times * wave.frequency;
  }
  return truth;
}

Slab slab_of(const Atlas& atlas, const SectionTruth& truth, const Handling& handling) {
  const MicronPoint normal = cross(truth.plane.right, truth.plane.down);
  Slab slab{.tissue = Mask::zeros(truth.size),
            .normal = 1 / length(normal) * normal,
            .pixel_um = handling.pixel_um};
  for (int y = 0; y < truth.size.height; ++y) {
    for (int x = 0; x < truth.size.width; ++x) {
      const MicronPoint point = truth.plane(truth.unbent({x + 0.5, y + 0.5}));
      slab.points.push_back(point);
      const bool kept = handling.side == KeptSide::kBoth ||
                        (point.ml > atlas.midline_um) == (handling.side == KeptSide::kRight);
      if (kept && atlas.labels.at(point) != kOutside) slab.tissue(y, x) = UINT8_MAX;
    }
  }
  return slab;
}

}  // namespace

cv::Mat1b SimulatedScan::draw(std::size_t channel, const cv::Rect& area) const {
  const double step = 1.0 / enlargement;
  const cv::Matx23d to_small(step, 0, (area.x + 0.5) * step - 0.5,  //
                             0, step, (area.y + 0.5) * step - 0.5);
  cv::Mat1b pixels;
  cv::warpAffine(channels[channel].small, pixels, to_small, area.size(),
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  if (channel == 0) return pixels;
  Image light(area.size());
  cv::RNG random(seed + channel + channels.size() * (std::uint64_t{kMostSide} * area.y + area.x));
  random.fill(light, cv::RNG::NORMAL, 0, kCameraNoise);
  if (const auto antigen = channels[channel].antigen) draw_cells(cells, *antigen, area.tl(), light);
  cv::add(pixels, light, pixels, cv::noArray(), CV_8U);
  return pixels;
}

SimulatedScan simulate_scan(const Atlas& atlas, const Volume<float>& reference,
                            CuttingPlane cutting, const Cut& cut, const Handling& handling,
                            bool mirrored, const Labelling& labelling, std::uint64_t seed) {
  const MicronPoint sides = atlas.brain.high - atlas.brain.low;
  const double small_um = std::max({sides.ap, sides.dv, sides.ml}) / kSmallSidePx;
  const int times = std::max(1, static_cast<int>(small_um / handling.pixel_um));
  Handling coarse = handling;
  coarse.pixel_um *= times;
  auto [anatomy, truth] = simulate_section(atlas, reference, cutting, cut, coarse, mirrored, seed);
  if (std::max(truth.size.width, truth.size.height) > kMostSide / times) {
    throw std::invalid_argument(fmt::format(
        "at {:g} µm to a pixel, a side of a section would exceed {}. Choose a larger --pixel-size.",
        handling.pixel_um, kMostSide));
  }
  if (anatomy.channels() > 1) cv::cvtColor(anatomy, anatomy, cv::COLOR_RGB2GRAY);
  constexpr std::array kStains{"DAPI", "Nissl", "NeuN"};
  SimulatedScan scan{
      enlarged(truth, times), times, seed, {{kStains[static_cast<int>(handling.stain)], anatomy}}};

  const Slab slab = slab_of(atlas, truth, coarse);
  // Half of the glow follows the anatomy.
  Image stain;
  anatomy.convertTo(stain, CV_32F);
  stain /= std::max(1.0, cv::mean(stain, slab.tissue)[0]);
  Image glow(truth.size, 0);
  Image(kGlow / 2 * (1 + stain)).copyTo(glow, slab.tissue);
  glow = blurred(glow, 1) + kDark;
  const auto add = [&](const char* name, const Image& light, std::optional<Antigen> antigen = {}) {
    scan.channels.push_back({name, cv::Mat1b(light), antigen});
  };
  // Each has numbers of its own, so that adding one leaves the others as they were.
  if (!labelling.densities.empty()) {
    scan.cells = scatter_cells(atlas, labelling.densities, scan.truth, slab.tissue,
                               handling.pixel_um, seed + 1);
    for (const Antigen antigen : {kFos, kParvalbumin}) add(kAntigenNames[antigen], glow, antigen);
  }
  if (labelling.injection) add("GFP", glow + tracer_on(slab, *labelling.injection, seed + 2));
  if (!labelling.tracks.empty()) add("DiI", glow + dye_on(slab, labelling.tracks, seed + 3));
  return scan;
}

}  // namespace jetmatch
