#include "jetmatch/stacking/frame.h"

#include <complex>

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

std::optional<int> upright_section(const Series& series, const std::vector<bool>& convincing) {
  for (int i = 0; i < series.size(); ++i) {
    if (series.slices[i].rotation_deg && convincing[i]) return i;
  }
  return std::nullopt;
}

int typical_section(std::span<const Piece> poses, std::span<const double> reliance) {
  const int count = static_cast<int>(poses.size());
  const int middle = (count - 1) / 2;
  std::complex<double> typical;
  for (const Piece& pose : poses) typical += std::polar(1.0 / count, turn_of(pose));
  const bool alike = count > 2 && std::abs(typical) > kAlikeTurns;
  const auto cost = [&](int i) {
    const double off_turn = std::abs(std::arg(std::polar(1.0, turn_of(poses[i])) / typical));
    const bool unfit = reliance[i] < 1 || poses[i].affine.determinant() < 0;
    return std::pair(
        unfit, (alike ? off_turn / kTurnWorthTheLength : 0) + std::abs(i - middle) / (1.0 * count));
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

void impose_stated_turns(const Series& series, std::span<Piece> poses) {
  for (int i = 0; i < series.size(); ++i) {
    const Slice& slice = series.slices[i];
    if (!slice.rotation_deg) continue;
    const double turn =
        std::remainder(to_radians(*slice.rotation_deg) - turn_of(poses[i]), 2 * std::numbers::pi);
    if (std::abs(turn) < kStatedTurnError) continue;
    poses[i].affine = map_of({turn}, poses[i].affine(slice.centre)) * poses[i].affine;
  }
}

}  // namespace jetmatch::serial
