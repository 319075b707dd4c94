#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "jetmatch/atlas/cut.h"
#include "jetmatch/counting/failures.h"
#include "jetmatch/exporting/export_job.h"
#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/ome_tiff.h"
#include "jetmatch/measure/footprint.h"

namespace jetmatch {
namespace {

// By default a volume has no more voxels than this, which gives 50 µm for the mouse.
constexpr double kUsualVoxels = 12e6;
// This allows for 10 µm.
constexpr double kMostVoxels = 1.3e9;
// Of the atlas's longest side. For the mouse, it closes the gaps between sections 200 µm apart.
constexpr double kUsualFill = 0.008;

// `page` gives a whole coronal page.
void write_volume(ExportJob& job, const std::string& stem, const std::string& channel, int depth,
                  const std::function<cv::Mat(const VoxelGrid&, int ap)>& page) {
  const VoxelGrid grid = export_grid(job.atlas(), job.options);
  const OmeLayout layout{.size = {grid.shape[2], grid.shape[1]},
                         .planes = grid.shape[0],
                         .depth = depth,
                         .channels = {channel},
                         .pixel_size_um = grid.voxel_um.ml,
                         .plane_spacing_um = grid.voxel_um.ap,
                         .compressed = true};
  write_ome_tiff(job.output.stage(stem + ".ome.tif"), layout,
                 [&](int ap, int, const cv::Rect& area) {
                   job.run.throw_if_cancelled();
                   return page(grid, ap)(area);
                 });
}

// `footprints` are by name, and then by section.
void write_volumes(ExportJob& job, const std::string& kind, std::span<const std::string> names,
                   std::span<const std::vector<Footprint>> footprints) {
  const MicronPoint extent = job.atlas().extent_um;
  const double fill_um =
      job.options.fill_um.value_or(kUsualFill * std::max({extent.ap, extent.dv, extent.ml}));
  std::vector<std::string> stems;
  for (const std::string& name : names) stems.push_back(job.new_stem(kind, name));
  job.run.for_each("Writing volumes", names.size(), [&](std::size_t i) {
    write_volume(job, stems[i], names[i], CV_32F, [&](const VoxelGrid& grid, int ap) {
      return page_of(footprints[i], grid, ap, fill_um / grid.voxel_um.ap);
    });
  });
}

FootprintSampler sampler_of(const ExportJob& job, const SectionMap& map, std::size_t section) {
  return {map, job.survey.placed.placements[section],
          job.survey.to_box(image_with(section, job.images).image(), section),
          export_grid(job.atlas(), job.options)};
}

// Those of the series's channel files, or else of its first image that can be read.
std::vector<std::string> all_channels(const ExportJob& job) {
  std::vector<std::string> names;
  for (const std::size_t section : job.sections) {
    for (const ChannelFile& file : image_with(section, job.images).image().channel_files)
      names.push_back(file.label);
  }
  names = sorted_labels(names);
  for (std::size_t i = 0; names.empty() && i < job.sections.size(); ++i) {
    const ImageSource& source = image_with(job.sections[i], job.images).image().source;
    std::ignore = failure_of([&] { names = describe_image(source).channels; });
  }
  // Reading it will say what is wrong.
  if (names.empty()) return {"1"};
  std::vector<std::string> channels;
  for (const std::string& name : names) {
    const bool tells = !name.empty() && std::ranges::count(names, name) == 1;
    channels.push_back(tells ? name : std::to_string(channels.size() + 1));
  }
  return channels;
}

}  // namespace

VoxelGrid export_grid(const Atlas& atlas, const ExportBrainOptions& options) {
  const MicronPoint extent = atlas.extent_um;
  const MicronPoint labels = atlas.labels.grid.voxel_um;
  const auto side_for = [&](double voxels) {
    return std::cbrt(extent.ap * extent.dv * extent.ml / voxels);
  };
  const double finest = std::min({labels.ap, labels.dv, labels.ml});
  const double um = options.voxel_um.value_or(finest * std::ceil(side_for(kUsualVoxels) / finest));
  const double least = std::ceil(100 * side_for(kMostVoxels)) / 100;
  const double most = std::min({extent.ap, extent.dv, extent.ml});
  if (options.voxel_um && !(um >= least && um <= most)) {
    throw std::invalid_argument(
        fmt::format("--voxel-size is {:g}; for this atlas give {:g} to {:g} µm", um, least, most));
  }
  const auto count = [&](double side) { return cvCeil(side / um - 1e-6); };
  return {{count(extent.ap), count(extent.dv), count(extent.ml)},
          {um, um, um},
          {um / 2, um / 2, um / 2}};
}

void write_label_volume(ExportJob& job) {
  const Atlas& atlas = job.atlas();
  write_volume(job, job.new_stem("atlas"), atlas.name, CV_32S, [&](const VoxelGrid& grid, int ap) {
    const double um = grid.voxel_um.ap;
    const LabelImage regions = cut(atlas.labels, {{(ap + 0.5) * um, 0, 0}, {0, 0, um}, {0, um, 0}},
                                   {grid.shape[2], grid.shape[1]});
    cv::Mat1i ids(regions.size());
    std::transform(regions[0], regions[0] + regions.total(), ids[0],
                   [&](RegionIndex region) { return static_cast<int>(atlas.ontology[region].id); });
    return ids;
  });
}

void write_channel_volumes(ExportJob& job) {
  const std::vector<std::string> channels =
      job.options.channels.empty() ? all_channels(job) : job.options.channels;
  const double sample_um =
      export_grid(job.atlas(), job.options).voxel_um.ap / FootprintSampler::kSamples;
  std::vector footprints(channels.size(), std::vector<Footprint>(job.sections.size()));
  std::vector<std::string> lacks(job.sections.size());
  job.for_each_section("Resampling sections", [&](std::size_t i) {
    const StainedImage& stained = image_with(job.sections[i], job.images);
    const SectionMap map = job.map(job.sections[i]);
    const FootprintSampler sampler = sampler_of(job, map, job.sections[i]);
    const cv::Rect box = map.extent() & cv::Rect({}, stained.image().size);
    const int side = cvCeil(std::max(box.width, box.height) * map.pixel_um() / sample_um);
    std::size_t failed = 0;
    for (std::size_t c = 0; c < channels.size(); ++c) {
      const auto failure = failure_of([&] {
        const Image values = stained.values(channels[c]).pixels.shrunk(box, side);
        footprints[c][i] = sampler.mean_of(
            values,
            Affine2::scaling(1.0 * values.cols / box.width, 1.0 * values.rows / box.height) *
                Affine2::translation({-1.0 * box.x, -1.0 * box.y}));
      });
      if (failure && failed++ == 0) lacks[i] = *failure;
    }
    stained.close();
    if (failed == channels.size()) throw std::runtime_error(std::exchange(lacks[i], ""));
  });
  // A section that lacks one channel keeps its others.
  std::erase(lacks, "");
  const bool has_all = std::ranges::all_of(footprints, [](const std::vector<Footprint>& sections) {
    return std::ranges::any_of(sections, [](const Footprint& f) { return !f.values.empty(); });
  });
  job.result.failed_inputs += report_failures(lacks, has_all, job.run);
  write_volumes(job, "channel", channels, footprints);
}

void write_density_volumes(ExportJob& job) {
  const std::vector<CountedClass>& classes = job.findings.classes;
  if (classes.empty()) return;
  std::vector footprints(classes.size(), std::vector<Footprint>(job.sections.size()));
  job.run.for_each("Mapping densities", job.sections.size(), [&](std::size_t i) {
    const std::size_t section = job.sections[i];
    const FootprintSampler sampler = sampler_of(job, job.map(section), section);
    for (std::size_t c = 0; c < classes.size(); ++c) {
      const auto& cells = classes[c].sections[section];
      if (!cells) continue;
      std::vector<MicronPoint> points;
      for (const CountedCell& cell : *cells) points.push_back(cell.point);
      footprints[c][i] = sampler.density_of(points);
    }
  });
  std::vector<std::string> names;
  for (const CountedClass& each : classes) names.push_back(each.name);
  write_volumes(job, "density", names, footprints);
}

}  // namespace jetmatch
