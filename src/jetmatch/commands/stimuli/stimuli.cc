#include "jetmatch/commands/stimuli/stimuli.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/svg_drawing.h"
#include "jetmatch/io/text.h"
#include "jetmatch/simulate/drawings/deletion.h"
#include "jetmatch/simulate/drawings/objects.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

constexpr int kMostObjects = 10'000;
// In sides of the picture. At this length, lines 2 px wide would cover most of a 256 px picture.
constexpr double kLongestContour = 100;
constexpr std::size_t kMostStrokes = 10'000;

void require_within(std::string_view flag, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw std::invalid_argument(
        fmt::format("{} is {}; it must be from {} to {}.", flag, value, least, most));
  }
}

void check(const StimuliOptions& options) {
  require_within("--objects", options.objects.value_or(1), options.drawings.empty() ? 1 : 0,
                 kMostObjects);
  require_within("--turn", options.turn, -360, 360);
  require_within("--deleted", options.deleted, 0, 0.95);
  require_within("--size", options.size, 16, kMaxShapeSide);
  require_within("--line-width", options.line_width, 0.25, options.size / 16.0);
}

// Named by their path below the folder given, or their base name.
std::vector<ImageSource> list_drawings(const std::vector<fs::path>& inputs) {
  std::vector<ImageSource> drawings;
  for (const fs::path& input : inputs) {
    if (!fs::is_directory(input)) {
      drawings.push_back({input, input.filename().string()});
      continue;
    }
    const std::ptrdiff_t before = std::ssize(drawings);
    for (const fs::path& file : fs::directory_iterator(input)) {
      const std::string name = file.filename().string();
      if (lower_case(file.extension().string()) == ".svg" && !name.starts_with('.')) {
        drawings.push_back({file, name});
      }
    }
    if (std::ssize(drawings) == before) {
      throw std::invalid_argument(fmt::format("{} holds no .svg file.", input.string()));
    }
    std::ranges::sort(drawings.begin() + before, drawings.end(), natural_less, &ImageSource::name);
  }
  return drawings;
}

Drawing read_drawing(const fs::path& path) {
  Drawing drawing = framed(read_svg(path));
  if (!(contour_length(drawing) <= kLongestContour) || drawing.size() > kMostStrokes) {
    throw std::runtime_error(fmt::format(
        "{} has over {} strokes, or a contour over {} times its picture's side. Simplify it.",
        path.string(), kMostStrokes, kLongestContour));
  }
  return drawing;
}

std::vector<Stimulus> versions_of(const std::string& name, const Drawing& intact, double deleted) {
  const ContourDeletion deletion(intact);
  const std::vector<Vertex>& vertices = deletion.vertices();
  std::vector<Stimulus> versions;
  const auto add = [&](const char* version, const Drawing& drawing) {
    versions.push_back({name, version, drawing, contour_length(drawing) / contour_length(intact),
                        static_cast<int>(vertices.size()),
                        static_cast<int>(std::ranges::count_if(vertices, &Vertex::concavity))});
  };
  add("intact", intact);
  add("recoverable", deletion.recoverable(deleted));
  if (!vertices.empty()) add("nonrecoverable", deletion.nonrecoverable(deleted));
  const ComplementaryPair features = deletion.feature_deleted();
  add("features_a", features[0]);
  add("features_b", features[1]);
  if (count_parts(intact) > 1) {
    const ComplementaryPair parts = deletion.part_deleted();
    add("parts_a", parts[0]);
    add("parts_b", parts[1]);
  }
  return versions;
}

// `name`, with a number if any file system would take it for one already `used`.
std::string unused_name(const std::string& name, std::set<std::string>& used) {
  std::string result = name;
  for (int copy = 2; !used.insert(lower_case(result)).second; ++copy) {
    result = fmt::format("{}-{}", name, copy);
  }
  return result;
}

}  // namespace

cv::Mat1b StimuliResult::image(std::size_t stimulus) const {
  return render(stimuli.at(stimulus).drawing, options.size, options.line_width);
}

Table StimuliResult::table() const {
  Table result{
      {"name", "version", "file", "contour_px", "kept", "parts", "vertices", "concavities"}};
  for (const Stimulus& one : stimuli) {
    result.rows.push_back({one.name, one.version, one.version + '/' + one.name + ".png",
                           rounded(options.size * contour_length(one.drawing), 1),
                           rounded(one.kept, 3), std::int64_t{count_parts(one.drawing)},
                           std::int64_t{one.vertices}, std::int64_t{one.concavities}});
  }
  return result;
}

StimuliResult stimuli(const StimuliOptions& options, Run& run) {
  check(options);
  std::vector<ImageSource> sources = list_drawings(options.drawings);
  StimuliResult result{options};
  for (const ImageSource& source : sources) result.inputs.push_back(source.path);
  const std::size_t files = sources.size();
  sources.resize(files + options.objects.value_or(files == 0 ? kObjectKinds : 0));

  std::vector<std::vector<Stimulus>> made(sources.size());
  try_each(sources, "deleting contour", run, result.failures, [&](std::size_t i) {
    const ObjectDrawing object =
        i < files ? ObjectDrawing{safe_stem(sources[i].path.stem().string()),
                                  read_drawing(sources[i].path)}
                  : draw_object(static_cast<int>(i - files), options.seed, options.turn);
    made[i] = versions_of(object.name, object.drawing, options.deleted);
  });

  std::set<std::string> used;
  std::size_t undivided = 0;
  for (std::vector<Stimulus>& versions : made) {
    if (versions.empty()) continue;
    const std::string name = unused_name(versions.front().name, used);
    if (versions.front().vertices == 0)
      run.warn(name + " has no vertex, and so no nonrecoverable version.");
    if (count_parts(versions.front().drawing) == 1) ++undivided;
    for (Stimulus& version : versions) result.stimuli.emplace_back(std::move(version)).name = name;
  }
  if (result.stimuli.empty())
    throw std::runtime_error("no drawing could be used: " + result.failures.back());
  if (undivided > 0) {
    run.warn(fmt::format("No part-deleted pair for {}: that needs each part in its own SVG group.",
                         counted(undivided, "drawing")));
  }
  return result;
}

void save(const StimuliResult& result, const fs::path& folder, Run& run) {
  OutputSet outputs(folder, "stimuli");
  outputs.retire_results_of("stimuli");
  for (const fs::path& input : result.inputs) outputs.protect(input);
  run.for_each("drawing", result.stimuli.size(), [&](std::size_t i) {
    const Stimulus& one = result.stimuli[i];
    outputs.write(fs::path(one.version) / (one.name + ".png"), encode_png(result.image(i)));
    outputs.write(fs::path("svg") / one.version / (one.name + ".svg"),
                  to_svg(one.drawing, result.options.size, result.options.line_width));
  });
  outputs.write("stimuli.csv", to_csv(result.table()));
  outputs.commit(run.warner());
}

std::vector<Flag> flags_of(StimuliOptions& options) {
  return {
      {"DRAWING", "", "SVG line drawings, or folders of them; a group is a part",
       &options.drawings},
      {"--objects", "N", "Objects to assemble from volumes (default: 36, if no drawings are given)",
       &options.objects},
      {"--seed", "N", "Decides the objects' proportions and views (default: 1)", &options.seed},
      {"--turn", "DEG", "Turn the objects in depth", &options.turn},
      {"--deleted", "X", "Share of the contour to delete (default: 0.5)", &options.deleted},
      {"--size", "PX", "Side of the pictures (default: 256)", &options.size},
      {"--line-width", "PX", "Width of the lines (default: 2)", &options.line_width}};
}

}  // namespace jetmatch
