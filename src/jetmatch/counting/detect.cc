#include "jetmatch/counting/detect.h"

#include <fmt/format.h>

#include <algorithm>

#include "jetmatch/counting/failures.h"
#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/ingest/inputs.h"

namespace jetmatch {
namespace {

ImageCells cells_on(const StainedImage& image, std::size_t index,
                    std::span<const CellChannel> channels, const AmendCells& amend, Run& run) {
  std::vector<std::vector<FoundCell>> found;
  for (const CellChannel& channel : channels) {
    found.push_back(finder_of(image, channel, run)
                        .find({{}, image.image().size}, channel.settings.threshold, run));
    if (amend) amend(index, channel, found.back());
  }
  ImageCells result{image.image().source.name, true, colabel(found)};
  for (const CellChannel& channel : channels) {
    std::vector<float>& values = result.intensities.emplace_back();
    for (const LabelledCell& cell : result.cells) values.push_back(cell.intensity);
    // A lone channel need not be decoded again, unless it has cells that were added.
    const auto is_added = [](const LabelledCell& cell) { return cell.score == 0; };
    if (channels.size() == 1 && std::ranges::none_of(result.cells, is_added)) continue;
    values = intensities_of(result.cells, image.stain(channel.channel, channel.bright_field).pixels,
                            run);
  }
  return result;
}

StainedImage stained(const Scan& scan, std::span<const std::string> labels,
                     std::optional<double> pixel_size_um) {
  const Picture& first = scan.files.front();
  SurveyedImage image{.source = first.source,
                      .scan = first.scan,
                      .size = first.info.size,
                      .pixel_size_um = pixel_size_um ? pixel_size_um : first.info.pixel_size_um};
  for (std::size_t i = 0; scan.in_files && i < scan.files.size(); ++i)
    image.channel_files.push_back({scan.files[i].source, scan.labels[i]});
  return {std::move(image), {labels.begin(), labels.end()}};
}

}  // namespace

std::string Detection::class_of(std::uint32_t found_in) const {
  std::string name;
  for (std::size_t c = 0; c < channels.size(); ++c) {
    if ((found_in >> c & 1U) != 0) name += (name.empty() ? "" : "+") + channels[c].name;
  }
  return name;
}

Detection detect_cells(std::span<const StainedImage> images, std::vector<CellChannel> channels,
                       Run& run, const AmendCells& amend) {
  Detection result{std::move(channels), std::vector<ImageCells>(images.size())};
  std::vector<std::string> failures(images.size());
  run.for_each("Finding cells", images.size(), [&](std::size_t i) {
    failures[i] = failure_of([&] {
                    result.images[i] = cells_on(images[i], i, result.channels, amend, run);
                  }).value_or("");
    images[i].close();
  });
  std::erase(failures, "");
  result.failed_inputs = report_failures(failures, failures.size() < images.size(), run);
  return result;
}

DetectResult detect(const DetectOptions& options, Run& run) {
  check_pixel_size(options.pixel_size_um);
  const std::vector<ImageSource> files = list_images(options.inputs);
  const std::vector<std::string>& wanted = options.cells.channels;
  const auto later = std::ranges::find_if(wanted, [](const auto& name) { return name != "1"; });
  auto [pictures, notes] = open_pictures(files, {later == wanted.end() ? "" : *later}, run);

  std::vector<ImageSource> sources;
  for (const Picture& picture : pictures) sources.push_back(picture.source);
  std::vector<StainedImage> images;
  std::vector<std::string> failures;
  for (const std::vector<std::size_t>& folder : group_by_folder(sources)) {
    std::vector<Picture> own;
    for (const std::size_t i : folder) {
      if (pictures[i].failure.empty()) own.push_back(pictures[i]);
      if (!pictures[i].failure.empty()) failures.push_back(pictures[i].failure);
    }
    if (own.empty()) continue;
    const Scans grouped = group_channel_files(own, run);
    std::ranges::copy(grouped.notes, std::back_inserter(notes));
    std::vector<std::string> labels;
    for (const Scan& scan : grouped.scans) {
      if (scan.in_files) std::ranges::copy(scan.labels, std::back_inserter(labels));
    }
    labels = sorted_labels(labels);
    for (const Scan& scan : grouped.scans)
      images.push_back(stained(scan, labels, options.pixel_size_um));
  }
  const std::size_t unread = report_failures(failures, !images.empty(), run);
  DetectResult result{detect_cells(images, settle_channels(images, options.cells, run), run), files,
                      notes};
  result.failed_inputs += unread;
  return result;
}

}  // namespace jetmatch
