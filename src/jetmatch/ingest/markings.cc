#include "jetmatch/ingest/markings.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/ingest/read_damage.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

bool holds(const cv::Rect& box, PixelPoint p) {
  return p.x >= box.x && p.y >= box.y && p.x <= box.br().x && p.y <= box.br().y;
}

Affine2 to_box_of(const Section& section) {
  return Affine2::translation({-1.0 * section.box.x, -1.0 * section.box.y});
}

// Where the boxes on a slide overlap, the one whose middle is nearest.
std::optional<std::size_t> owner_of(const LandmarkRow& row, std::span<const Section> sections) {
  const auto off_middle = [&](std::size_t i) {
    const cv::Rect& box = sections[i].box;
    return length(row.landmark.pixel -
                  PixelPoint{box.x + box.width / 2.0, box.y + box.height / 2.0});
  };
  std::optional<std::size_t> owner;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Section& section = sections[i];
    if (row.part.value_or(section.part) != section.part || !holds(section.box, row.landmark.pixel))
      continue;
    if (!owner || off_middle(i) < off_middle(*owner)) owner = i;
  }
  return owner;
}

}  // namespace

std::string picture_meant(const std::string& typed, const std::filesystem::path& table,
                          const ImageIndex& index, std::span<const Picture> pictures) {
  const Meaning meaning = index.find({.name = typed, .folder = table.parent_path()});
  if (meaning.images.size() == 1) return pictures[meaning.images[0]].source.name;
  throw std::runtime_error(fmt::format("\"{}\" {}. Write names as the results do, such as \"{}\".",
                                       typed, meaning.doubt, pictures[0].source.name));
}

Markings::Markings(const std::filesystem::path& landmarks,
                   std::span<const std::filesystem::path> damage, const ImageIndex& index,
                   std::span<const Picture> pictures, Run& run) {
  for (LandmarkRow& row : read_landmarks(landmarks)) {
    if (const auto failure =
            failure_of([&] { row.file = picture_meant(row.file, landmarks, index, pictures); })) {
      throw std::runtime_error(row.where + ": " + *failure);
    }
    const cv::Size size = std::ranges::find(pictures, row.file, [](const Picture& picture) {
                            return std::string_view(picture.source.name);
                          })->info.size;
    const PixelPoint pixel = row.landmark.pixel;
    if (!size.empty() && !holds({{}, size}, pixel)) {
      throw std::runtime_error(fmt::format(
          "{}: ({:g}, {:g}) is outside {}, which is {} x {}. Give x and y in its own pixels.",
          row.where, pixel.x, pixel.y, row.file, size.width, size.height));
    }
    const auto [first, last] = landmarks_.equal_range(row.file);
    const auto twin = std::find_if(
        first, last, [&](const auto& other) { return other.second.landmark.pixel == pixel; });
    if (twin == last) {
      landmarks_.emplace(row.file, row);
    } else if (twin->second.landmark.point != row.landmark.point) {
      throw std::runtime_error(
          fmt::format("{}: this pixel has another place in {}. Keep one of the two.", row.where,
                      twin->second.where));
    }
  }
  std::vector<cv::Size> sizes;
  for (const Picture& picture : pictures) sizes.push_back(picture.info.size);
  std::vector<std::vector<Contours>> shapes = read_damage(damage, index, sizes, run);
  for (std::size_t i = 0; i < pictures.size(); ++i)
    damage_[pictures[i].source.name] = std::move(shapes[i]);
}

// A person may name any of a section's channel files.
std::vector<LandmarkRow> Markings::landmarks_on(const Scan& scan) const {
  std::vector<LandmarkRow> rows;
  for (const Picture& file : scan.files) {
    for (auto [item, end] = landmarks_.equal_range(file.source.name); item != end; ++item)
      rows.push_back(item->second);
  }
  return rows;
}

void Markings::share_out(const Scan& scan, std::span<Section> sections) const {
  for (const LandmarkRow& row : landmarks_on(scan)) {
    if (const auto owner = owner_of(row, sections)) {
      Section& section = sections[*owner];
      section.landmarks.push_back({to_box_of(section)(row.landmark.pixel), row.landmark.point});
    }
  }
  for (const Picture& file : scan.files) {
    for (Section& section : sections)
      add_damage(damage_.at(file.source.name), to_box_of(section), section);
  }
}

void Markings::refuse_strays(const Scan& scan, std::span<const Section> sections) const {
  if (sections[0].box.empty()) return;
  for (const LandmarkRow& row : landmarks_on(scan)) {
    if (owner_of(row, sections)) continue;
    throw std::runtime_error(
        fmt::format("{}: ({:g}, {:g}) is {} of {}, which holds {}. Correct the row, or remove it.",
                    row.where, row.landmark.pixel.x, row.landmark.pixel.y,
                    row.part ? fmt::format("not on part {}", *row.part) : "on no section", row.file,
                    counted(sections.size(), "section")));
  }
}

}  // namespace jetmatch
