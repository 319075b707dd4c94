#include "jetmatch/stacking/frame.h"

#include <algorithm>
#include <complex>
#include <map>
#include <tuple>

namespace jetmatch::serial {
namespace {

// Sections count as mounted alike if their turns, as unit vectors, average this long.
constexpr double kAlikeTurns = 0.7;
// A reference may lie a whole series farther from the middle to be this much more typically turned.
constexpr double kTurnWorthTheLength = to_radians(6);
// A person's estimate of a turn is good to about this.
constexpr double kStatedTurnError = to_radians(15);

double turn_of(const Piece& pose) { return shape_of(pose.affine)[0]; }

}  // namespace

int reference_section(const Series& series, const std::vector<bool>& convincing,
                      std::span<const int> blocks, std::span<const Piece> poses,
                      std::span<const double> reliance) {
  const int count = series.size();
  std::map<int, int> sizes;
  int largest = 0;
  for (const int block : blocks) largest = std::max(largest, ++sizes[block]);
  const auto is_outlying = [&](int i) { return sizes[blocks[i]] < largest; };
  for (int i = 0; i < count; ++i) {
    if (series.slices[i].rotation_deg && convincing[i] && !is_outlying(i)) return i;
  }

  const int middle = (count - 1) / 2;
  std::complex<double> typical;
  for (const Piece& pose : poses) typical += std::polar(1.0 / count, turn_of(pose));
  const bool alike = count > 2 && std::abs(typical) > kAlikeTurns;
  const auto cost = [&](int i) {
    const double off_turn = std::abs(std::arg(std::polar(1.0, turn_of(poses[i])) / typical));
    const bool unfit = reliance[i] < 1 || poses[i].affine.determinant() < 0;
    return std::tuple(
        is_outlying(i), unfit,
        (alike ? off_turn / kTurnWorthTheLength : 0) + std::abs(i - middle) / (1.0 * count));
  };
  int best = 0;
  for (int i = 1; i < count; ++i) best = cost(i) < cost(best) ? i : best;
  return best;
}

void settle_frame(const Series& series, int reference, Model model, std::span<Piece> poses) {
  const Slice& slice = series.slices[reference];
  const double turn = to_radians(slice.rotation_deg.value_or(0)) - turn_of(poses[reference]);
  const bool turns = model != Model::kTranslation || slice.rotation_deg;
  const Affine2 change = Affine2::translation(slice.centre) * Affine2::rotation(turns ? turn : 0) *
                         Affine2::translation(-1 * poses[reference].affine(slice.centre));
  for (Piece& pose : poses) pose.affine = change * pose.affine;
}

void impose_stated_turns(const Series& series, int reference, std::span<int> blocks,
                         std::span<Piece> poses) {
  for (int i = 0; i < series.size(); ++i) {
    const Slice& slice = series.slices[i];
    if (!slice.rotation_deg) continue;
    const double turn =
        std::remainder(to_radians(*slice.rotation_deg) - turn_of(poses[i]), 2 * std::numbers::pi);
    const Affine2 change =
        map_of({std::abs(turn) < kStatedTurnError ? 0 : turn}, poses[i].affine(slice.centre));
    const int block = blocks[i];
    for (int other = 0; other < series.size(); ++other) {
      if (other != i && (blocks[other] != block || block == blocks[reference])) continue;
      poses[other].affine = change * poses[other].affine;
      blocks[other] = blocks[reference];
    }
  }
}

}  // namespace jetmatch::serial
