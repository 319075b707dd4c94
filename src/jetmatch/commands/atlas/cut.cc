#include "jetmatch/commands/atlas/cut.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <sstream>

#include "jetmatch/atlas/prepare.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/ome_tiff.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/store/load_atlas.h"
#include "jetmatch/store/open_atlas.h"

namespace jetmatch {
namespace {

constexpr int kUsualCount = 20;
constexpr int kMostSections = 9999;
constexpr double kUsualSidePx = 500;
constexpr double kUsualCellPixelUm = 3;
// Of the brain's length, at each end, where sections are little more than a speck.
constexpr double kEndLeftOut = 0.1;
// Sections are cut from a grid this much finer than the one that placing uses, if there is one.
constexpr int kDetail = 2;
// Added to the seed of a painting, to keep it from those that placing uses.
constexpr std::uint32_t kUnseenPainting = 1000;
constexpr const char* kTruthTable = "truth.csv";

void require(const char* flag, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw std::invalid_argument(
      fmt::format("{} is {:g}; it must be from {:g} to {:g}", flag, value, least, most));
}

void check(const CutOptions& options) {
  require("--tilt-ml", options.tilt.ml_deg, -45, 45);
  require("--tilt-dv", options.tilt.dv_deg, -45, 45);
  require("--spacing", options.spacing_um.value_or(1), 0.01, 1e6);
  require("--count", options.count.value_or(1), 1, kMostSections);
  require("--pixel-size", options.pixel_size_um.value_or(1), 0.01, 1e6);
  require("--rotation", options.handling.rotation_deg, -360, 360);
  require("--rotation-range", options.handling.rotation_range_deg, 0, 180);
  require("--stretch", options.handling.stretch, 0, 0.5);
  require("--bend", options.handling.bend_um, 0, 1e5);
  require("--noise", options.handling.noise, 0, 1);
  require("--mirrored", options.mirrored_fraction, 0, 1);
  require("--seed", options.seed, 0, 1e9);
  if (options.labelling.cells && options.pixel_size_um > kCoarsestCellPixelUm) {
    throw std::invalid_argument(
        fmt::format("--pixel-size is {:g}, too coarse to show cells; --cells needs {:g} µm or less",
                    *options.pixel_size_um, kCoarsestCellPixelUm));
  }
  if (options.plane == CuttingPlane::kSagittal && options.handling.side != KeptSide::kBoth) {
    throw std::invalid_argument(
        "a sagittal section has no halves; choose a side with --depth-range");
  }
}

std::vector<double> depths_of(const CutOptions& options, const Atlas& atlas) {
  const MicronPoint deeper = view_of(options.plane).deeper;
  const double low = dot(atlas.brain.low, deeper);
  const double high = dot(atlas.brain.high, deeper);
  double first = std::lerp(low, high, kEndLeftOut);
  double last = std::lerp(high, low, kEndLeftOut);
  if (!options.depth_range.empty()) {
    std::istringstream text(options.depth_range);
    char colon = 0;
    if (!(text >> first >> colon >> last) || colon != ':' || !text.eof()) {
      throw std::invalid_argument(
          fmt::format("--depth-range is \"{}\"; give two depths in µm, such as 3000:9000",
                      options.depth_range));
    }
  }
  const double span = std::abs(last - first);
  const double count = options.count.value_or(
      options.spacing_um ? std::min(span / *options.spacing_um + 1 + 1e-9, 1e9) : kUsualCount);
  require("the number of sections at that --spacing", std::floor(count), 1, kMostSections);
  std::vector<double> depths(static_cast<std::size_t>(count));
  const double step = options.spacing_um.value_or(count < 2 ? 0 : span / (count - 1));
  if (count < 2 && options.depth_range.empty()) first = (low + high) / 2;
  for (std::size_t i = 0; i < depths.size(); ++i) {
    depths[i] = first + std::copysign(step, last - first) * static_cast<double>(i);
    if (depths[i] >= low && depths[i] <= high) continue;
    throw std::invalid_argument(
        fmt::format("section {} would lie at {:g} µm, but the brain spans {:.0f} to {:.0f}. Change "
                    "--depth-range, --spacing or --count.",
                    i + 1, depths[i], low, high));
  }
  return depths;
}

Volume<float> take_reference(const CutOptions& options, Atlas& atlas) {
  const std::string wanted = column_key(options.reference);
  if (wanted == "labels" || (wanted.empty() && atlas.painted)) {
    return painted_reference(atlas, kUnseenPainting + options.seed);
  }
  std::vector<std::string> names;
  for (Reference& reference : atlas.references) {
    if (wanted.empty() || wanted == column_key(reference.name)) return std::move(reference.volume);
    if (!atlas.painted) names.push_back(reference.name);
  }
  names.emplace_back("labels");
  throw std::invalid_argument(fmt::format("{} has no reference \"{}\"; --reference can be {}.",
                                          options.atlas, options.reference,
                                          fmt::join(names, ", ")));
}

std::uint64_t mixed_seed(int seed, std::size_t section) {
  return std::mt19937_64((static_cast<std::uint64_t>(seed) << 32) + section)();
}

// Exactly the share asked for, at random places.
std::vector<bool> choose_mirrored(const CutOptions& options, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return mixed_seed(options.seed, count + i); });
  order.resize(std::lround(options.mirrored_fraction * static_cast<double>(count)));
  std::vector<bool> mirrored(count);
  for (const std::size_t i : order) mirrored[i] = true;
  return mirrored;
}

std::vector<Cell> row_of(const NamedTruth& section, std::int64_t nr, double depth_um,
                         const CutOptions& options, double pixel_um) {
  constexpr std::array kSides{"whole", "left", "right"};
  const Pose pose = pose_of(section.truth.plane, options.plane);
  return {section.file,
          nr,
          rounded(depth_um, 3),
          options.tilt.ml_deg,
          options.tilt.dv_deg,
          rounded(pose.rotation_deg, 3),
          kSides[static_cast<int>(options.handling.side)],
          pose.mirrored ? "true" : "false",
          pixel_um};
}

void add_truths(const Labelling& labelling, const Atlas& atlas, CutResult& result) {
  auto& truths = result.labelling_truths;
  std::vector<std::string> files;
  for (const NamedTruth& section : result.truths) files.push_back(section.file);
  if (!labelling.densities.empty())
    truths["truth_cells.csv"] = cells_csv(result.scans, files, atlas);
  if (labelling.injection)
    truths["truth_injection.csv"] = to_csv(injection_table(*labelling.injection));
  if (!labelling.tracks.empty())
    truths["truth_tracks.csv"] = to_csv(tracks_table(labelling.tracks));
}

void write_scan(const SimulatedScan& scan, double pixel_um, const std::filesystem::path& path,
                const Run& run) {
  OmeLayout layout{.size = scan.truth.size, .pixel_size_um = pixel_um};
  for (const SimulatedScan::Channel& channel : scan.channels)
    layout.channels.push_back(channel.name);
  write_ome_tiff(path, layout, [&](int, int channel, const cv::Rect& area) -> cv::Mat {
    run.throw_if_cancelled();
    return scan.draw(channel, area);
  });
}

}  // namespace

CutResult cut_atlas(const CutOptions& options, Run& run) {
  check(options);
  OpenedAtlas opened = open_atlas(options.atlas, run);
  Atlas& atlas = opened.atlas;
  const std::vector<double> depths = depths_of(options, atlas);
  const MicronPoint sides = atlas.brain.high - atlas.brain.low;
  Handling handling = options.handling;
  handling.pixel_um = options.pixel_size_um.value_or(
      options.labelling.cells ? kUsualCellPixelUm
                              : std::ceil(std::max({sides.ap, sides.dv, sides.ml}) / kUsualSidePx));
  const MicronPoint voxel = atlas.tissue.grid.voxel_um;
  if (voxel != atlas.labels.grid.voxel_um && handling.pixel_um < voxel.ml) {
    Run quiet = run.without_warnings();
    atlas = load_atlas(opened.folder, kDetail, quiet);
  }
  const Volume<float> reference = take_reference(options, atlas);
  const std::vector<bool> mirrored = choose_mirrored(options, depths.size());

  const auto plane_at = [&](double depth_um) {
    return upright_plane(cut_at(depth_um, options.tilt), options.plane, atlas.centre());
  };
  const Labelling labelling = labelling_of(options.labelling, atlas, plane_at(depths.front()),
                                           plane_at(depths.back()), options.seed);
  const bool labelled = options.labelling.any();

  CutResult result{.atlas_name = atlas.name, .pixel_um = handling.pixel_um};
  labelled ? result.scans.resize(depths.size()) : result.images.resize(depths.size());
  result.truths.resize(depths.size());
  result.sections = {{"file", "nr", "depth_um", "tilt_ml_deg", "tilt_dv_deg", "rotation_deg",
                      "hemisphere", "mirrored", "pixel_size_um"},
                     std::vector<std::vector<Cell>>(depths.size())};
  run.for_each("Cutting", depths.size(), [&](std::size_t i) {
    const Cut cut = cut_at(depths[i], options.tilt);
    const std::uint64_t seed = mixed_seed(options.seed, i);
    if (labelled) {
      result.scans[i] = simulate_scan(atlas, reference, options.plane, cut, handling, mirrored[i],
                                      labelling, seed);
      result.truths[i].truth = result.scans[i].truth;
    } else {
      const auto [pixels, truth] =
          simulate_section(atlas, reference, options.plane, cut, handling, mirrored[i], seed);
      result.images[i] = encode_png(pixels);
      result.truths[i].truth = truth;
    }
    const auto nr = static_cast<std::int64_t>(i + 1);
    result.truths[i].file = fmt::format("simulated_s{:0{}}.{}", nr, depths.size() < 1000 ? 3 : 4,
                                        labelled ? "ome.tif" : "png");
    result.sections.rows[i] = row_of(result.truths[i], nr, depths[i], options, handling.pixel_um);
  });
  add_truths(labelling, atlas, result);
  return result;
}

void save(const CutResult& result, const std::filesystem::path& folder, Run& run) {
  OutputSet output(folder, "atlas cut");
  output.retire_results_of("atlas cut");
  // Sections that are on no record would be taken for this brain's too.
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path name = entry.path().filename();
    if (name.string().starts_with("simulated_s") && !output.earlier().contains(name))
      output.disown(name);
  }
  for (std::size_t i = 0; i < result.images.size(); ++i) {
    output.write(result.truths[i].file, result.images[i]);
  }
  if (!result.scans.empty()) {
    run.for_each("Drawing", result.scans.size(), [&](std::size_t i) {
      write_scan(result.scans[i], result.pixel_um, output.stage(result.truths[i].file), run);
    });
  }
  for (const auto& [name, csv] : result.labelling_truths) output.write(name, csv);
  output.write(kTruthTable, to_csv(result.sections));
  output.write("truth.json", to_truth_json(result.atlas_name, result.truths));
  output.commit(run.warner());
}

}  // namespace jetmatch
