#include <algorithm>

#include "jetmatch/commands/stack/stack.h"
#include "jetmatch/ingest/full_section.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/output_set.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

struct Written {
  fs::path path;
  OmeLayout layout;
  std::vector<float> background;
};

Written write_aligned(const StackResult& result, const StackedSection& section,
                      const fs::path& path, const Run& run) {
  FullSection full(section.input);
  OmeLayout layout = full.layout();
  layout.size = result.size;
  layout.pixel_size_um = result.pixel_size_um;
  const Mapping mapping = section.mapping();
  write_ome_tiff(path, layout, [&](int, int channel, const cv::Rect& area) {
    run.throw_if_cancelled();
    return full.posed(channel, mapping, area);
  });
  return {path, layout, full.background()};
}

// One grid cannot follow a tear exactly, so each piece also gets its own.
void write_fields(const Mapping& mapping, const std::string& stem, OutputSet& out) {
  out.write("fields/" + stem + ".csv", to_csv(field_table(mapping)));
  if (mapping.pieces.size() == 1) return;
  const std::string prefix = "pieces/" + stem + ".";
  out.write(prefix + "outlines.csv", to_csv(outlines_table(mapping)));
  for (int number = 0; const Piece& piece : mapping.pieces)
    out.write(prefix + std::to_string(number++) + ".csv", to_csv(field_table(mapping_of(piece))));
}

// Holds the values and channels of every section. It is in colour if all are colour or grey.
OmeLayout volume_layout(const StackResult& result, const std::vector<Written>& planes) {
  OmeLayout volume{.size = result.size,
                   .planes = result.planes,
                   .pixel_size_um = result.pixel_size_um,
                   .plane_spacing_um = result.plane_spacing_um};
  bool has_channels = false;
  for (const Written& plane : planes) {
    const OmeLayout& own = plane.layout;
    volume.depth = common_depth(volume.depth, own.depth);
    if (own.channels.size() > volume.channels.size()) volume.channels = own.channels;
    volume.colour |= own.colour;
    has_channels |= !own.colour && own.channels.size() > 1;
  }
  volume.colour &= !has_channels;
  return volume;
}

// Which of a section's channels goes into a channel of the volume: by name where it has the
// volume's names, in whatever order, and otherwise by position.
std::optional<int> source_channel(const OmeLayout& own, const OmeLayout& volume, int channel) {
  if (volume.colour && !own.colour) return 0;
  const bool named = std::ranges::all_of(own.channels, [&](const std::string& name) {
    return std::ranges::count(volume.channels, name) == 1;
  });
  const auto index =
      named ? std::ranges::find(own.channels, volume.channels[channel]) - own.channels.begin()
            : channel;
  return index < std::ssize(own.channels) ? std::optional<int>(index) : std::nullopt;
}

// `planes` has no path where the volume has a gap. Gaps look like the empty slide.
void write_volume(const StackResult& result, const std::vector<Written>& planes,
                  const fs::path& path, Run& run) {
  const OmeLayout volume = volume_layout(result, planes);
  const Written* latest =
      &*std::ranges::find_if(planes, [](const Written& plane) { return !plane.path.empty(); });
  OmeBlocks blocks;
  int open = -1;
  write_ome_tiff(path, volume, [&](int plane, int channel, const cv::Rect& area) -> cv::Mat {
    run.throw_if_cancelled();
    const bool gap = planes[plane].path.empty();
    if (plane != open) {
      run.progress("Writing the volume", plane + 1, planes.size());
      open = plane;
      if (!gap) {
        latest = &planes[plane];
        blocks = ome_blocks_of(latest->path, latest->layout);
      }
    }
    const std::optional<int> source = source_channel(latest->layout, volume, channel);
    if (gap || !source) {
      return {area.size(), volume.depth, cv::Scalar(source ? latest->background[*source] : 0)};
    }
    cv::Mat block = blocks(0, *source, area);
    block.convertTo(block, volume.depth);
    return block;
  });
}

}  // namespace

void save(const StackResult& result, const fs::path& folder, Run& run) {
  std::vector<Section> inputs;
  std::vector<ImageSource> sources;
  for (const StackedSection& section : result.sections) {
    inputs.push_back(section.input);
    sources.push_back(section.input.source);
    for (const ChannelFile& file : section.input.channel_files) sources.push_back(file.source);
  }
  OutputSet out(folder, "stack", sources);
  if (!result.options.corrections.empty()) out.protect(result.options.corrections);
  out.retire_results_of("stack");
  out.write("transforms.csv", to_csv(transforms_table(result)));

  const std::vector<std::string> stems = unique_stems(inputs);
  std::vector<Written> planes(result.planes);
  run.for_each("Writing sections", result.sections.size(), [&](std::size_t i) {
    const StackedSection& section = result.sections[i];
    if (!section.aligned()) return;
    planes[section.plane] =
        write_aligned(result, section, out.stage("aligned/" + stems[i] + ".ome.tif"), run);
    if (!section.pose.bend.shifts.empty()) write_fields(section.mapping(), stems[i], out);
  });
  write_volume(result, planes, out.stage("volume.ome.tif"), run);
  run.with_threads([&] { write_report(result, out.stage("report.html")); });
  out.commit(run.warner());
}

}  // namespace jetmatch
