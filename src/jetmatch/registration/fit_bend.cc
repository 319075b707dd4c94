#include "jetmatch/registration/fit_bend.h"

#include <array>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace jetmatch {
namespace {

// Each pass fits what the wider ones left, with a window this many times the finest.
constexpr std::array kWindows = {4.0, 2.0, 1.4, 1.0};

// A local average of the flow that `bend` leaves, each node counting by its certainty.
void add_pass(Bend& bend, std::span<const NodeFlow> flow, double window,
              const BendOptions& options) {
  using Sums = cv::Vec<float, 5>;
  cv::Mat_<Sums> sums(bend.lattice.rows, bend.lattice.columns);
  for (int node = 0; node < bend.lattice.size(); ++node) {
    const auto& [from, to, certainty] = flow[node];
    const PixelPoint miss = to - from - bend.shifts[node];
    const PixelPoint pull = certainty(miss);
    sums(node) = certainty.trust(miss, options.tolerance * window) *
                 cv::Vec<double, 5>(certainty.xx, certainty.xy, certainty.yy, pull.x, pull.y);
  }
  cv::GaussianBlur(sums, sums, {}, options.smoothness * window, 0, cv::BORDER_CONSTANT);
  const double caution = options.caution / (window * window);
  for (int node = 0; node < bend.lattice.size(); ++node) {
    const Sums& s = sums(node);
    const Affine2 certainty{s[0] + caution, s[1], 0, s[1], s[2] + caution, 0};
    bend.shifts[node] = bend.shifts[node] + certainty.inverse().linear({s[3], s[4]});
  }
}

}  // namespace

Bend fit_bend(const Lattice& lattice, std::span<const NodeFlow> flow, const BendOptions& options) {
  Bend bend{lattice, std::vector<PixelPoint>(lattice.size())};
  for (const double window : kWindows) add_pass(bend, flow, window, options);
  return bend;
}

}  // namespace jetmatch
