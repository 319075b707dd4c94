#include "jetmatch/stacking/stack.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include "jetmatch/base/statistics.h"
#include "jetmatch/stacking/planes.h"

namespace jetmatch {
namespace {

// Pixel sizes closer than this share are one size, rounded differently.
constexpr double kSamePixelSize = 0.005;
// The stack's edges lie on multiples of this, so a small change to one section moves no other.
constexpr int kEdgeStep = 8;

std::optional<double> usual_pixel_size(const std::vector<StackedSection>& sections) {
  std::vector<double> sizes;
  for (const StackedSection& section : sections) {
    if (section.aligned() && section.input.pixel_size_um)
      sizes.push_back(*section.input.pixel_size_um);
  }
  if (sizes.empty()) return std::nullopt;
  return middle_of(sizes);
}

// From a file's pixels to its slice's coordinates.
Affine2 to_slice(const Section& input, std::optional<double> usual_um) {
  const double ratio = input.pixel_size_um ? *input.pixel_size_um / *usual_um : 1;
  const double scale = std::abs(ratio - 1) > kSamePixelSize ? ratio : 1;
  return Affine2::scaling(scale, scale * input.scan.pixel_aspect) *
         Affine2::translation({-1.0 * input.box.x, -1.0 * input.box.y});
}

void gather_slices(StackResult& result,
                   const std::function<serial::Slice(const Section&)>& slice_of) {
  for (std::size_t row = 0; row < result.sections.size(); ++row) {
    const Section& input = result.sections[row].input;
    if (!result.sections[row].aligned()) continue;
    serial::Slice& slice = result.series.slices.emplace_back(slice_of(input));
    slice.scale(to_slice(input, result.pixel_size_um).a11);
    slice.mirrored = input.correction.mirrored;
    slice.rotation_deg = input.correction.rotation_deg;
    result.rows.push_back(row);
  }
  if (!result.rows.empty()) return;
  const StackedSection& first = result.sections.front();
  throw std::runtime_error(fmt::format("there is no section to align. {}: {}", first.input.title(),
                                       first.note.empty() ? "it is excluded" : first.note));
}

std::string note_on(const serial::Slice& slice, const serial::AlignedSection& found) {
  std::string note = found.doubt;
  if (note.empty() && found.pose.affine.determinant() < 0 && !slice.mirrored)
    note = "it fits better face down, and was turned over";
  if (!slice.is_mended()) return note;
  const std::size_t loose = slice.mending.pieces.size() - 1;
  return fmt::format("{} loose {} put back{}{}", loose, loose == 1 ? "piece was" : "pieces were",
                     note.empty() ? "" : "; ", note);
}

void adopt_poses(StackResult& result) {
  cv::Rect2d extent;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    StackedSection& section = result.sections[result.rows[i]];
    const serial::AlignedSection& found = result.alignment.sections[i];
    const serial::Slice& slice = result.series.slices[i];
    const Affine2 from_file = to_slice(section.input, result.pixel_size_um);
    section.pose = found.pose;
    section.pose.affine = found.pose.affine * from_file;
    section.mending = slice.mending;
    for (Piece& piece : std::span(section.mending.pieces).subspan(1)) {
      piece.affine = from_file.inverse() * piece.affine * from_file;
      piece.mask = transformed(std::move(piece.mask), from_file.inverse());
    }
    section.error_px = found.error;
    section.agreement = found.agreement;
    section.note = note_on(slice, found);
    if (!section.note.empty()) section.status = Status::kCheck;
    extent |= mapped_box(section.input.box, section.pose.affine);
    if (slice.is_mended()) extent |= slice.bounds(found.pose.affine);
  }
  if (!(std::max(extent.width, extent.height) <= kMaxImageSide)) {
    throw std::runtime_error(fmt::format(
        "the stack would be over the limit of {} pixels a side. If the files state wrong pixel "
        "sizes, give --pixel-size.",
        kMaxImageSide));
  }
  // Less than half a pixel beyond an edge holds no pixel's centre.
  const auto edge = [](double at) { return kEdgeStep * std::floor((at + 0.5) / kEdgeStep); };
  const PixelPoint corner{edge(extent.x), edge(extent.y)};
  result.size = {cvRound(extent.br().x - corner.x), cvRound(extent.br().y - corner.y)};
  for (const std::size_t row : result.rows) {
    Piece& pose = result.sections[row].pose;
    pose.affine = Affine2::translation(-1 * corner) * pose.affine;
    pose.bend.lattice.first = pose.bend.lattice.first - corner;
  }
}

}  // namespace

void stack_sections(StackResult& result,
                    const std::function<serial::Slice(const Section&)>& slice_of,
                    const std::function<serial::Shade(std::size_t key)>& shade_of, Run& run) {
  order_sections(result.sections);
  for (const StackedSection& section : result.sections) {
    if (section.status == Status::kFailed) run.warn(section.input.title() + ": " + section.note);
  }
  result.pixel_size_um = usual_pixel_size(result.sections);
  gather_slices(result, slice_of);
  std::vector<std::size_t> keys;
  for (const std::size_t row : result.rows) keys.push_back(result.sections[row].input.key);
  result.series.shade = [keys, shade_of](std::size_t i) { return shade_of(keys[i]); };
  run.with_threads(
      [&] { result.alignment = align_series(result.series, result.options.model, run); });
  adopt_poses(result);
  assign_planes(result, run);
}

}  // namespace jetmatch
