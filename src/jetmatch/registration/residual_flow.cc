#include "jetmatch/registration/residual_flow.h"

#include <algorithm>
#include <cmath>
#include <span>
#include "jetmatch/gabor/displacement.h"

namespace jetmatch {
namespace {

// A node counts half at this share of the typical energy, in either picture. Only a prediction of
// several times that is worth confirming.
constexpr double kHalfEnergy = 0.02;
constexpr double kStrikingEnergy = 0.1;
// Jets that agree less, once one is free to move, say nothing.
constexpr double kLeastAgreement = 0.2;
// Pictures have lower frequencies than the kernels that they excite, so their phases turn by only
// about this share of what the kernels' own would.
constexpr double kLocalFrequency = 0.67;
// A straight edge counts this much beside a corner's 1, as stains differ in where they put one.
constexpr double kEdgeAmongCorners = 0.2;
// Less of the prediction than this is never taken to be there.
constexpr double kLeastFidelity = 0.05;

// The energies of two jets, and their product.
struct Energies {
  float seen = 0;
  float predicted = 0;
  float shared = 0;
};

Energies energies_of(std::span<const Response> a, std::span<const Response> b) {
  Energies sum;
  for (std::size_t j = 0; j < a.size(); ++j) {
    sum.seen += a[j].real() * a[j].real() + a[j].imag() * a[j].imag();
    sum.predicted += b[j].real() * b[j].real() + b[j].imag() * b[j].imag();
    sum.shared += a[j].real() * b[j].real() + a[j].imag() * b[j].imag();
  }
  return sum;
}

// The square of the mean contrast weighted by itself, which blank nodes do not lower.
double typical_of(std::span<const Energies> nodes, float Energies::*energy) {
  double sum = 1e-6;
  double squares = 1e-12;
  for (const Energies& node : nodes) {
    sum += std::sqrt(node.*energy);
    squares += node.*energy;
  }
  return std::pow(squares / sum, 2);
}

// How much of what is predicted is there, squared. It is low at a scale that the picture is too
// blurred to show, where a fit would only follow noise.
double fidelity_of(std::span<const Energies> nodes) {
  double predicted = 1e-9;
  double shared = 0;
  for (const Energies& node : nodes) {
    predicted += node.predicted;
    shared += node.shared;
  }
  return std::pow(std::clamp(shared / predicted, kLeastFidelity, 1.0), 2);
}

double saturated(double energy, double half) { return energy / (energy + half); }

}  // namespace

Residual ResidualMeter::measure(const Image& seen, const Image& predicted, const Mask& wanted,
                                int spacing) {
  std::unique_lock lock(mutex_);
  const GaborTransform& transform =
      transforms_
          .try_emplace({seen.cols, seen.rows, spacing}, bank_, seen.size(), spacing, Border::kWrap)
          .first->second;
  lock.unlock();
  std::vector<Response> responses(2 * transform.output_size());
  const std::span here = std::span(responses).first(transform.output_size());
  const std::span there = std::span(responses).last(transform.output_size());
  transform.responses(seen, here);
  transform.responses(predicted, there);
  const auto jet = [kernels = static_cast<std::size_t>(bank_.size())](std::span<const Response> all,
                                                                      int node) {
    return all.subspan(node * kernels, kernels);
  };

  const Lattice lattice{{}, {1.0 * spacing, 1.0 * spacing}, transform.columns(), transform.rows()};
  Residual result{
      {}, Image(lattice.rows, lattice.columns, 0.0F), Image(lattice.rows, lattice.columns, 0.0F)};
  std::vector<Energies> energies(lattice.size());
  result.flow.reserve(energies.size());
  for (int node = 0; const PixelPoint p : lattice.nodes()) {
    result.flow.push_back({p, p});
    if (wanted(cvRound(p.y), cvRound(p.x)) != 0)
      energies[node] = energies_of(jet(here, node), jet(there, node));
    ++node;
  }
  const double typical_seen = typical_of(energies, &Energies::seen);
  const double typical_predicted = typical_of(energies, &Energies::predicted);
  const double fidelity = fidelity_of(energies);
  for (int node = 0; node < lattice.size(); ++node) {
    const Energies& energy = energies[node];
    const double both = std::sqrt(1.0 * energy.seen * energy.predicted);
    if (!(both > 0)) continue;
    const double striking = saturated(energy.predicted, kStrikingEnergy * typical_predicted);
    result.expected(node) = static_cast<float>(striking);
    result.confirmed(node) = static_cast<float>(striking * energy.shared / both);

    const PixelPoint move = displacement(carriers_, jet(here, node), jet(there, node));
    const double agreement = phase_agreement(carriers_, jet(here, node), jet(there, node), move);
    const double excess = (agreement - kLeastAgreement) / (1 - kLeastAgreement);
    if (excess <= 0) continue;
    const double alike = 2 * both / (energy.seen + energy.predicted);
    const double contrast = saturated(energy.seen, kHalfEnergy * typical_seen) *
                            saturated(energy.predicted, kHalfEnergy * typical_predicted);
    // The leak stays in. The fit is repeated, so it only keeps a node from sliding along an edge.
    const Certainty directions = directions_of(jet(there, node), carriers_, 0);
    const double shape = 2 * (kEdgeAmongCorners + directions.roundness());
    NodeFlow& flow = result.flow[node];
    flow.to = flow.from + 1 / kLocalFrequency * move;
    flow.certainty = directions.times(fidelity * excess * excess * alike * contrast * shape);
  }
  return result;
}

}  // namespace jetmatch
