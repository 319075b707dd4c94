#include "jetmatch/report/place/place_report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "jetmatch/base/run.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/display.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/io/svg_figure.h"
#include "jetmatch/report/place/place_data.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view kBody =
#include "place.html.inc"
    ;
constexpr std::string_view kStyle =
#include "place.css.inc"
    ;
constexpr std::string_view kScript =
// clang-format off
#include "place_overlay.js.inc"
#include "place_viewer.js.inc"
#include "place_sheet.js.inc"
#include "place_charts.js.inc"
#include "place_signals.js.inc"
#include "place_review.js.inc"
    // clang-format on
    ;
constexpr std::string_view kFileScript =
#include "place_corrections.js.inc"
    ;

// What all the sections' pictures and points may come to, which keeps 300 sections under 40 MB.
constexpr double kPictureBytes = 16e6;
constexpr double kSignalBytes = 8e6;
constexpr double kPoints = 400'000;
// A noisy section takes about this much as JPEG.
constexpr double kBytesPerPixel = 0.2;
constexpr double kSmallestPictureSide = 256;
constexpr double kLargestPictureSide = 1024;
// About one pixel to a 25 µm voxel. Sections beyond kManySections get half of it.
constexpr int kOverlaySide = 480;
constexpr std::size_t kManySections = 400;

int side_for(double bytes) {
  return static_cast<int>(std::clamp(std::sqrt(bytes / kBytesPerPixel * 1.4), kSmallestPictureSide,
                                     kLargestPictureSide));
}

std::string smaller_url(const ImageSource& source, double most_bytes) {
  Channels channels = read_channels(source, {.longest_side = side_for(most_bytes)});
  if (!channels.info.colour) channels.images = {grey_of(channels)};
  return data_url(encode_jpeg(for_display(channels), 70));
}

// Both are null for a picture that is missing or unreadable.
Json picture_url(const Preview& preview, double most_bytes) {
  if (preview.jpeg.empty()) return nullptr;
  if (static_cast<double>(preview.jpeg.size()) <= most_bytes) return data_url(preview.jpeg);
  return smaller_url({.pixels = decode_jpeg(preview.jpeg)}, most_bytes);
}

Json picture_url(const fs::path& path, double most_bytes) {
  try {
    std::error_code missing;
    if (static_cast<double>(fs::file_size(path, missing)) <= most_bytes) {
      const std::string bytes = read_file(path);
      if (bytes.starts_with("\xff\xd8")) return data_url(bytes);
    }
    return smaller_url({path}, most_bytes);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

}  // namespace

std::string signal_url(const ReportSignal& signal, std::size_t section, double most_bytes) {
  std::string url;
  static_cast<void>(failure_of([&] {
    const Image picture = signal.picture(section, side_for(most_bytes));
    const auto [low, high] = signal_range(picture);
    cv::Mat bytes;
    picture.convertTo(bytes, CV_8U, 255 / (high - low), -255 * low / (high - low));
    url = data_url(encode_jpeg(bytes, 70));
  }));
  return url;
}

PageText place_page() { return {kBody, kStyle, kScript}; }

void write_place_report(const PlaceReport& report, const PlacementFile& file,
                        const fs::path& path) {
  const Atlas& atlas = file.atlas->atlas;
  const std::size_t count = file.sections.size();
  const auto each = [&](double total) { return total / static_cast<double>(count); };
  const auto part = [&](std::size_t i) {
    const Section& section = file.sections[i];
    const SectionExport pictures = i < file.exports.size() ? file.exports[i] : SectionExport{};
    const auto url = [&](Preview::Of kind, const std::string& name) {
      return file.preview ? picture_url(file.preview(section, kind), each(kPictureBytes))
                          : picture_url(report.pictures / name, each(kPictureBytes));
    };
    Json json = evidence_of(section, file.placements[i], atlas,
                            {count > kManySections ? kOverlaySide / 2 : kOverlaySide});
    json["picture"] = url(Preview::Of::kSection, pictures.picture);
    if (section.part == 1 && section.parts > 1)
      json["slide"] = url(Preview::Of::kSlide, pictures.slide_picture);
    for (const ReportSignal& signal : report.signals) {
      const double bytes = each(kSignalBytes) / static_cast<double>(report.signals.size());
      json["signals"].push_back(file.placements[i].placed() ? signal_url(signal, i, bytes) : "");
    }
    if (i < report.points.size()) {
      json["points"] = sample_of(report.points[i], each(kPoints));
      json["pointCount"] = report.points[i].size();
    }
    return dumped(json);
  };
  const std::string script = std::string(kScript).append(kFileScript);
  write_page({report.title + " · jetmatch", kBody, kStyle, script, dumped(data_of(report, file)),
              count, part, report.layer},
             path);
}

}  // namespace jetmatch
