#include "jetmatch/editor/cell_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "jetmatch/counting/marked.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/image_file.h"

namespace jetmatch {
namespace {

StainedImage placed_image(const Survey& survey, std::size_t section) {
  if (!survey.placed.placements[section].placed())
    throw std::invalid_argument(survey.placed.sections[section].title() + " is not placed");
  return image_with(section, stained_images(survey));
}

}  // namespace

std::vector<std::string> CellViews::channels(const Survey& survey, std::size_t index) {
  const StainedImage stained = placed_image(survey, index);
  const SurveyedImage& image = stained.image();
  std::vector<std::string> wanted;
  static_cast<void>(failure_of([&] { wanted = stained.likely_channels(); }));
  for (const ChannelFile& file : image.channel_files) wanted.push_back(file.label);
  if (image.channel_files.empty()) {
    const ImageInfo info = describe_image(image.source);
    for (std::size_t i = 1; i <= info.channels.size(); ++i) wanted.push_back(std::to_string(i));
    if (info.colour) wanted.insert(wanted.end(), {"DAB", "hematoxylin"});
  }
  std::vector<std::string> names;
  for (const std::string& channel : wanted) {
    const std::string name = channel.empty() ? "" : marked_name(stained, channel);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

CellChannel CellViews::settings(const Survey& survey, const std::string& channel, Run& run) {
  const CellTuning tuning = tuning_of(survey.placed, channel);
  Hasher basis;
  basis.add(fmt::format("{} {}", tuning.diameter_um.value_or(0), channel));
  for (const StainedImage& stained : stained_images(survey)) {
    const SurveyedImage& image = stained.image();
    if (survey.is_placed(image))
      basis.add(fmt::format("\n{} {}", image.pixel_size_um.value(), image.source.name));
  }
  const std::scoped_lock lock(mutex_);
  auto found = settings_.find(basis.hex());
  if (found == settings_.end()) {
    const CellOptions options{.channels = {channel},
                              .tunings = {{.diameter_um = tuning.diameter_um}}};
    found = settings_.emplace(basis.hex(), settle_channels(survey, options, run).front()).first;
  }
  CellChannel result = found->second;
  result.settings.threshold = tuning.threshold.value_or(result.settings.threshold);
  return result;
}

std::vector<FoundCell> CellViews::cells(const Survey& survey, std::size_t index,
                                        const std::string& channel, cv::Point tile,
                                        double least_score, Run& run) {
  const StainedImage stained = placed_image(survey, index);
  const SurveyedImage& image = stained.image();
  constexpr int kSide = Pyramid::kTileSide;
  const cv::Rect area = cv::Rect(tile * kSide, cv::Size(kSide, kSide)) & cv::Rect({}, image.size);
  if (area.empty()) throw std::invalid_argument("the picture has no such tile");
  const CellChannel settled = settings(survey, channel, run);
  const std::string key =
      fmt::format("{} {} {} {}\n{}", settled.settings.diameter, image.pixel_size_um.value(),
                  stamp_of(image.source.path), channel, image.source.name);
  std::unique_lock lock(mutex_);
  if (key != finder_key_) {
    finder_key_.clear();
    finder_.reset();
    finder_ = std::make_shared<const CellFinder>(finder_of(stained, settled, run));
    finder_key_ = key;
  }
  const std::shared_ptr<const CellFinder> finder = finder_;
  lock.unlock();
  std::vector<FoundCell> found = finder->find(area, least_score, run);
  amend_cells(survey, stained, settled, area, found);
  return found;
}

}  // namespace jetmatch
