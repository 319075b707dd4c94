#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/commands/stack/stack.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/stack/stack_report.h"

namespace jetmatch {
namespace {

// A thousandth of a pixel, in the largest image that we read.
constexpr int kMatrixDecimals = 9;
constexpr int kPixelDecimals = 3;

Cell whole(std::optional<int> number) { return number ? Cell(std::int64_t{*number}) : Cell(); }

}  // namespace

Table transforms_table(const StackResult& result) {
  Table table{{"file", "nr", "status", "a11", "a12", "tx", "a21", "a22", "ty", "part", "plane",
               "rotation_deg", "mirrored", "error_px", "error_um", "agreement", "note"}};
  for (const StackedSection& section : result.sections) {
    const Section& input = section.input;
    const Affine2& m = section.pose.affine;
    const auto found = [&](Cell cell) { return section.aligned() ? std::move(cell) : Cell(); };
    const auto number = [&](double value, int decimals) {
      return found(std::isfinite(value) ? rounded(value, decimals) : Cell());
    };
    table.rows.push_back(
        {input.source.name, whole(input.nr), name_of(section.status),
         number(m.a11, kMatrixDecimals), number(m.a12, kMatrixDecimals),
         number(m.tx, kPixelDecimals), number(m.a21, kMatrixDecimals),
         number(m.a22, kMatrixDecimals), number(m.ty, kPixelDecimals), whole(input.part),
         found(whole(section.plane + 1)), number(to_degrees(shape_of(m)[0]), 2),
         found(std::string(m.determinant() < 0 ? "true" : "false")), number(section.error_px, 2),
         number(section.error_px * result.pixel_size_um.value_or(NAN), 1),
         number(section.agreement, 3), section.note});
  }
  return table;
}

Table field_table(const Mapping& mapping) {
  Table table{{"stack_x", "stack_y", "image_x", "image_y"}};
  const Piece& largest = mapping.pieces[0];
  for (const PixelPoint node : largest.bend.lattice.nodes()) {
    // Where a piece has left a gap, that piece's own field goes on.
    const Piece& gone = mapping.pieces[mapping.piece_at(largest.inverse(node))];
    const PixelPoint source = mapping.inverse(node).value_or(gone.inverse(node));
    table.rows.push_back({rounded(node.x, kPixelDecimals), rounded(node.y, kPixelDecimals),
                          rounded(source.x, kPixelDecimals), rounded(source.y, kPixelDecimals)});
  }
  return table;
}

Table outlines_table(const Mapping& mapping) {
  Table table{{"piece", "outline", "image_x", "image_y"}};
  for (int piece = 1; piece < std::ssize(mapping.pieces); ++piece) {
    for (int number = 1; const auto& outline : mapping.pieces[piece].mask) {
      for (const auto [x, y] : outline) {
        table.rows.push_back(
            {whole(piece), whole(number), rounded(x, kPixelDecimals), rounded(y, kPixelDecimals)});
      }
      ++number;
    }
  }
  return table;
}

std::string summary_of(const StackResult& result) {
  std::string text;
  for (const std::string& note : result.notes) text += note + "\n";
  const auto count = [&](Status status) {
    return std::ranges::count(result.sections, status, &StackedSection::status);
  };
  text += fmt::format("Aligned {} of {}: {} ok, {} to check, {} failed, {} excluded.\n",
                      count(Status::kOk) + count(Status::kCheck),
                      counted(result.sections.size(), "section"), count(Status::kOk),
                      count(Status::kCheck), count(Status::kFailed), count(Status::kExcluded));
  const auto length = [](std::optional<double> um, const char* flag) {
    return um ? fmt::format("{:g} µm", *um) : fmt::format("unknown (give {})", flag);
  };
  return text + fmt::format("The volume is {} x {} x {}; pixel size {}, plane spacing {}.\n",
                            result.size.width, result.size.height, result.planes,
                            length(result.pixel_size_um, "--pixel-size"),
                            length(result.plane_spacing_um, "--spacing"));
}

void write_report(const StackResult& result, const std::filesystem::path& path) {
  write_stack_report(
      {result.notes, transforms_table(result), result.planes, result.pixel_size_um.value_or(0),
       result.plane_spacing_um.value_or(0), result.series, result.rows, result.alignment},
      path);
}

}  // namespace jetmatch
