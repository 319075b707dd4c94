#include "jetmatch/commands/place/place.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "jetmatch/commands/listener.h"
#include "jetmatch/commands/place/members.h"
#include "jetmatch/placement/series.h"
#include "jetmatch/store/cache.h"

namespace jetmatch {
namespace {

Album open_album(const OpenedAtlas& opened, const AtlasViews& views, bool partial,
                 const ForEach& for_each, Run& run) {
  return cached(
      {partial ? "windows" : "album", opened.hash + album_recipe(views.cutting())},
      [&] { return (partial ? build_window_album : build_album)(views, for_each); },
      [](Archive& archive, Album& album) {
        archive(album.chapters, album.pages, album.basis, album.coordinates);
      },
      listener_of(run));
}

SeriesOptions series_options(const PlaceOptions& options) {
  if (options.independent) return {Sharing::kNothing};
  if (options.unordered) return {Sharing::kAngle};
  return {Sharing::kAngleAndOrder, options.spacing_um};
}

// Sections are placed in square pixels.
cv::Size square_box(const Section& section) {
  return {section.box.width, std::max(1, cvRound(section.square_size().height))};
}

// By Section::key. Empty where a picture shows no tissue.
using Specimens = std::map<std::size_t, std::optional<Specimen>>;

void place_one_series(int series, const Specimens& specimens, const Placer& placer,
                      PlaceResult& result, Run& run) {
  std::vector<Member> members;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < result.sections.size(); ++row) {
    const Section& section = result.sections[row];
    const auto found = specimens.find(section.key);
    if (section.series != series || found == specimens.end()) continue;
    if (found->second) {
      members.push_back(member_for(section, *found->second, result.options, placer.views));
      rows.push_back(row);
    } else {
      result.placements[row].note =
          result.options.partial
              ? "the image is blank"
              : "no tissue found: the image is blank, or a crop with no outline (see --partial)";
      run.warn(section.title() + ": " + result.placements[row].note);
    }
  }
  PlacedSeries placed = place_series(placer, std::move(members), series_options(result.options));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Section& section = result.sections[rows[i]];
    result.placements[rows[i]] =
        resized(std::move(placed.placements[i]), square_box(section), section.box.size());
  }
  result.series[series] = placed.fit;
  for (std::string& warning : placed.warnings) {
    if (result.series.size() > 1) {
      warning = fmt::format("the series of {}: {}", result.sections[rows[0]].source.name, warning);
    }
    run.warn(warning);
    result.summary.push_back("Note: " + warning + ".");
  }
}

}  // namespace

PlaceResult place(const PlaceOptions& options, Run& run) {
  const auto atlas =
      std::make_shared<const OpenedAtlas>(open_atlas(options.atlas, listener_of(run)));
  const AtlasViews views(atlas->atlas, options.plane);
  check_options(options, views);

  Specimens specimens;
  std::mutex collecting;
  PlaceResult result =
      read_for_placing(options, run, [&](const Section& section, const Image& anatomy) {
        auto specimen = (options.partial ? Specimen::of_part : Specimen::of_section)(
            anatomy, square_box(section));
        const std::scoped_lock lock(collecting);
        specimens.emplace(section.key, std::move(specimen));
      });
  result.atlas = atlas;

  const ForEach for_each = std::bind_front(&Run::for_each, &run);
  const bool any_tissue =
      std::ranges::any_of(specimens, [](auto& item) { return item.second.has_value(); });
  const Album album =
      any_tissue ? open_album(*atlas, views, options.partial, for_each, run) : Album();
  for (int series = 0; series < std::ssize(result.series); ++series) {
    place_one_series(series, specimens, {views, album, for_each}, result, run);
  }
  return result;
}

}  // namespace jetmatch
