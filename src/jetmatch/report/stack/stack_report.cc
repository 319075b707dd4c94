#include "jetmatch/report/stack/stack_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "jetmatch/io/image_file.h"
#include "jetmatch/io/svg_figure.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/page.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr char kBody[] =
#include "stack.html.inc"
    ;
constexpr char kStyle[] =
#include "stack.css.inc"
    ;
constexpr char kScript[] =
#include "stack.js.inc"
    ;

// Pictures are this many pixels a side, less in a long series so that all stay within the total.
constexpr double kLargestSide = 400;
constexpr double kSmallestSide = 64;
constexpr double kTotalPixels = 8e6;
// A sheet is one JPEG with a row for each of so many sections: as given, and aligned.
constexpr int kSheetRows = 16;
// JPEG's blocks then never span two pictures.
constexpr int kJpegBlock = 8;
constexpr double kMargin = 1.06;

// A mended slice no longer has the hull that it had, but its box held that.
serial::Slice as_mounted(serial::Slice slice) {
  if (!slice.is_mended()) return slice;
  slice.mending = {};
  slice.hull = {{slice.box.x, slice.box.y}, {slice.box.br().x, slice.box.br().y}};
  return slice;
}

// Both pictures of a section are at one scale, each centred on the tissue of the whole series.
class Pictures {
 public:
  explicit Pictures(const StackReport& report) : report_(report) {
    cv::Rect2d before;
    cv::Rect2d after;
    for (int i = 0; i < report.series.size(); ++i) {
      before |= as_mounted(report.series.slices[i]).bounds({});
      after |= report.series.slices[i].bounds(report.alignment.sections[i].pose.affine);
    }
    const double width = kMargin * std::max(before.width, after.width);
    const double height = kMargin * std::max(before.height, after.height);
    const double side =
        std::clamp(std::sqrt(kTotalPixels / report.series.size()), kSmallestSide, kLargestSide);
    pixel_ = std::max(width, height) / side;
    const auto whole_blocks = [&](double length) {
      return cvCeil(length / pixel_ / kJpegBlock) * kJpegBlock;
    };
    const cv::Size size(whole_blocks(width), whole_blocks(height));
    const auto around = [&](const cv::Rect2d& box) {
      return cv::Rect(cv::Point((box.tl() + box.br()) / (2 * pixel_)) - cv::Point(size / 2), size);
    };
    before_ = around(before);
    after_ = around(after);
  }

  [[nodiscard]] cv::Size size() const { return after_.size(); }
  [[nodiscard]] double pixel() const { return pixel_; }

  // The section's centre and size in its aligned picture, and the map from there to the other one.
  [[nodiscard]] Json geometry(int i) const {
    const auto into = [&](const cv::Rect& window) {
      return Affine2{1 / pixel_, 0, -1.0 * window.x, 0, 1 / pixel_, -1.0 * window.y};
    };
    const Affine2 to_after = into(after_) * report_.alignment.sections[i].pose.affine;
    const Affine2 back = into(before_) * to_after.inverse();
    const serial::Slice& slice = report_.series.slices[i];
    const PixelPoint centre = to_after(slice.centre);
    return {{"row", report_.rows[i]},
            {"centre", {centre.x, centre.y}},
            {"diameter", slice.diameter * std::sqrt(std::abs(to_after.determinant()))},
            {"toGiven", {back.a11, back.a21, back.a12, back.a22, back.tx, back.ty}}};
  }

  [[nodiscard]] std::string sheet(int first) const {
    const int count = std::min(kSheetRows, report_.series.size() - first);
    cv::Mat1b sheet(count * size().height, 2 * size().width);
    for (int row = 0; row < count; ++row) {
      const serial::Slice& slice = report_.series.slices[first + row];
      const serial::Shade shade = report_.series.shade(first + row);
      const Piece& pose = report_.alignment.sections[first + row].pose;
      const cv::Rect cell({0, row * size().height}, size());
      render(as_mounted(slice), shade, {}, before_, pixel_).convertTo(sheet(cell), CV_8U);
      render(slice, shade, pose, after_, pixel_)
          .convertTo(sheet(cell + cv::Point(size().width, 0)), CV_8U);
    }
    return encode_jpeg(sheet);
  }

 private:
  const StackReport& report_;
  double pixel_;
  cv::Rect before_;
  cv::Rect after_;
};

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json rows_of(const Table& table) {
  Json rows = Json::array();
  for (const std::vector<Cell>& cells : table.rows) {
    Json& row = rows.emplace_back(Json::array());
    for (const Cell& cell : cells) {
      std::visit(
          [&]<class T>(const T& value) {
            if constexpr (std::is_same_v<T, std::monostate>) {
              row.push_back(nullptr);
            } else {
              row.push_back(value);
            }
          },
          cell);
    }
  }
  return rows;
}

Json json_of(const serial::PairSurface& pair) {
  double least = 0;
  double most = 0;
  cv::minMaxLoc(pair.similarity, &least, &most);
  cv::Mat1b levels;
  cv::normalize(pair.similarity, levels, 0, 255, cv::NORM_MINMAX, CV_8U);
  return {{"first", pair.first},         {"second", pair.second},
          {"agreement", pair.agreement}, {"step", pair.step},
          {"range", {least, most}},      {"levels", base64({levels.ptr<char>(), levels.total()})}};
}

}  // namespace

void write_stack_report(const StackReport& report, const std::filesystem::path& path) {
  const Pictures pictures(report);
  const int count = report.series.size();
  const std::size_t sheets = (count + kSheetRows - 1) / kSheetRows;
  const Json data = {{"notes", report.notes},           {"columns", report.table.columns},
                     {"rows", rows_of(report.table)},   {"planes", report.planes},
                     {"pixelUm", report.pixel_size_um}, {"spacingUm", report.plane_spacing_um},
                     {"width", pictures.size().width},  {"height", pictures.size().height},
                     {"pixel", pictures.pixel()},       {"sheets", sheets},
                     {"sheetRows", kSheetRows}};
  const auto part = [&](std::size_t index) {
    const int first = static_cast<int>(index) * kSheetRows;
    Json json = {{"sheet", data_url(pictures.sheet(first))}, {"pairs", Json::array()}};
    for (int i = first; i < std::min(count, first + kSheetRows); ++i) {
      json["sections"].push_back(pictures.geometry(i));
    }
    for (const serial::PairSurface& pair : report.alignment.pairs) {
      if (pair.second / kSheetRows == first / kSheetRows) json["pairs"].push_back(json_of(pair));
    }
    return text_of(json);
  };
  write_page({"jetmatch stack", kBody, kStyle, kScript, text_of(data), sheets, part}, path);
}

}  // namespace jetmatch
