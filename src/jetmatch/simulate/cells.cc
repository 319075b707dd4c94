#include "jetmatch/simulate/cells.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/core.hpp>
#include <random>

#include "jetmatch/atlas/paint.h"

namespace jetmatch {
namespace {

// To a mm² of grey matter. A region has up to kRegionalFactor times more or fewer.
constexpr double kUsualDensity = 90;
constexpr double kRegionalFactor = 3;
constexpr double kShareInFibres = 0.05;
// Standard deviation of a region's log density between animals.
constexpr double kAnimalSpread = 0.1;
constexpr double kSmallestNucleusUm = 8.5;
constexpr double kLargestNucleusUm = 12;
constexpr double kBodyOverNucleus = 1.4;
// Of all cells. The rest have cFos alone.
constexpr double kShareWithBoth = 0.15;
constexpr double kShareWithParvalbuminAlone = 0.2;
constexpr float kDimmest = 50;
constexpr float kBrightest = 190;
// The width of a cell's blurred edge, as a share of its radius.
constexpr double kEdge = 0.15;

}  // namespace

std::string SimulatedCell::class_name() const {
  std::string name;
  for (const Antigen antigen : {kFos, kParvalbumin}) {
    if (brightness[antigen] > 0)
      name.append(name.empty() ? "" : "+").append(kAntigenNames[antigen]);
  }
  return name;
}

std::vector<double> cell_densities(const Ontology& ontology, std::uint64_t seed) {
  const std::vector<TissueClass> classes = classify(ontology);
  cv::RNG animal(seed);
  std::vector<double> densities(ontology.size());
  for (std::size_t i = 1; i < ontology.size(); ++i) {
    cv::RNG region(std::mt19937_64(ontology[i].id)());
    const double usual = kUsualDensity * std::pow(kRegionalFactor, region.uniform(-1.0, 1.0));
    const double own = usual * std::exp(animal.gaussian(kAnimalSpread));
    if (classes[i] == TissueClass::kGrey) densities[i] = own;
    if (classes[i] == TissueClass::kFibres) densities[i] = kShareInFibres * own;
  }
  return densities;
}

std::vector<SimulatedCell> scatter_cells(const Atlas& atlas, std::span<const double> densities,
                                         const SectionTruth& truth, const Mask& tissue,
                                         double pixel_um, std::uint64_t seed) {
  cv::RNG random(seed);
  const cv::Size2d size = truth.size;
  const double densest = std::ranges::max(densities);
  const double apart_px = kSmallestNucleusUm / pixel_um;
  std::vector<SimulatedCell> cells;
  std::multimap<double, PixelPoint> by_row;
  const auto is_taken = [&](PixelPoint p) {
    return std::any_of(by_row.lower_bound(p.y - apart_px), by_row.upper_bound(p.y + apart_px),
                       [&](const auto& other) { return length(other.second - p) < apart_px; });
  };
  // Scatter as for the densest region, and keep each region's share.
  for (auto left = std::lround(densest * size.area() * pixel_um * pixel_um / 1e6); left > 0;
       --left) {
    const PixelPoint p{random.uniform(0.0, size.width), random.uniform(0.0, size.height)};
    if (tissue(static_cast<int>(p.y / size.height * tissue.rows),
               static_cast<int>(p.x / size.width * tissue.cols)) == 0)
      continue;
    SimulatedCell cell{p, truth.plane(truth.unbent(p))};
    if (random.uniform(0.0, densest) >= densities[atlas.labels.at(cell.point)] || is_taken(p))
      continue;
    cell.diameter_px = random.uniform(kSmallestNucleusUm, kLargestNucleusUm) / pixel_um;
    const double kind = random.uniform(0.0, 1.0);
    if (kind >= kShareWithParvalbuminAlone)
      cell.brightness[kFos] = random.uniform(kDimmest, kBrightest);
    if (kind < kShareWithParvalbuminAlone + kShareWithBoth)
      cell.brightness[kParvalbumin] = random.uniform(kDimmest, kBrightest);
    by_row.emplace(p.y, p);
    cells.push_back(cell);
  }
  return cells;
}

void draw_cells(std::span<const SimulatedCell> cells, Antigen antigen, cv::Point corner,
                Image& light) {
  for (const SimulatedCell& cell : cells) {
    if (cell.brightness[antigen] == 0) continue;
    const double radius = cell.diameter_px / 2 * (antigen == kFos ? 1 : kBodyOverNucleus);
    const PixelPoint centre = cell.pixel - PixelPoint{1.0 * corner.x, 1.0 * corner.y};
    const int reach = cvCeil(2 * radius);
    const cv::Rect box = cv::Rect(cvFloor(centre.x) - reach, cvFloor(centre.y) - reach,
                                  2 * reach + 1, 2 * reach + 1) &
                         cv::Rect({}, light.size());
    for (int y = box.y; y < box.br().y; ++y) {
      for (int x = box.x; x < box.br().x; ++x) {
        const double beyond = length(PixelPoint{x + 0.5, y + 0.5} - centre) / radius - 1;
        light(y, x) +=
            static_cast<float>(cell.brightness[antigen] / (1 + std::exp(beyond / kEdge)));
      }
    }
  }
}

}  // namespace jetmatch
