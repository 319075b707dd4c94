#include "jetmatch/commands/shapes/compare.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/report/shape_pictures.h"
#include "jetmatch/shapes/metric.h"
#include "jetmatch/shapes/shape_match.h"

namespace jetmatch {
namespace {

// Rows filled together, so that their graphs stay in the cache while the others stream past.
constexpr int kRowsPerBlock = 16;
constexpr int kScoreDecimals = 6;

cv::Mat1f compare_fixed(const Gallery& gallery, Run& run) {
  const int count = static_cast<int>(gallery.entries.size());
  cv::Mat1f scores(count, count);
  run.for_each("comparing", (count + kRowsPerBlock - 1) / kRowsPerBlock, [&](std::size_t block) {
    const int first = static_cast<int>(block) * kRowsPerBlock;
    std::vector<float> of_nodes(gallery.entries.front().graph.size());
    for (int j = first; j < count; ++j) {
      for (int i = first; i <= std::min(j, first + kRowsPerBlock - 1); ++i) {
        scores(i, j) = scores(j, i) =
            static_cast<float>(compare_graphs(gallery.entries[i].graph, gallery.entries[j].graph,
                                              gallery.model, of_nodes)
                                   .value);
      }
    }
  });
  return scores;
}

// Fields are too large to keep, so each image is read again to be searched.
cv::Mat1f compare_moving(const Gallery& gallery, std::span<const ImageSource> sources,
                         const ShapeEncoder& encoder, Run& run) {
  const int count = static_cast<int>(sources.size());
  cv::Mat1f scores(count, count);
  run.for_each("matching", count, [&](std::size_t i) {
    const Description probe = describe_shape(read_shape(sources[i], gallery.model), encoder);
    for (int j = 0; j < count; ++j) {
      run.throw_if_cancelled();
      scores(static_cast<int>(i), j) =
          static_cast<float>(match_shape(gallery.entries[j].graph, probe, gallery.model).score);
    }
  });
  return (scores + scores.t()) / 2;
}

std::vector<std::string> header_of(const CompareResult& result) {
  std::vector<std::string> header = {"file"};
  header.insert(header.end(), result.names.begin(), result.names.end());
  return header;
}

std::vector<Cell> row_of(const CompareResult& result, int i) {
  std::vector<Cell> row = {result.names[i]};
  for (int j = 0; j < result.scores.cols; ++j)
    row.push_back(rounded(result.scores(i, j), kScoreDecimals));
  return row;
}

}  // namespace

Table CompareResult::table() const {
  Table result{header_of(*this)};
  for (int i = 0; i < scores.rows; ++i) result.rows.push_back(row_of(*this, i));
  return result;
}

CompareResult compare(const CompareOptions& options, Run& run) {
  const ShapeEncoder encoder(resolve(options.model));
  const ShapeModel& model = encoder.model();
  CompareResult result{.inputs = list_in_name_order(options.inputs)};
  if (result.inputs.size() > kMaxCompared) {
    throw std::invalid_argument(
        fmt::format("compare takes at most {} images, and was given {}. To find each one's nearest "
                    "neighbours, use identify --leave-one-out.",
                    kMaxCompared, result.inputs.size()));
  }
  std::vector<ImageSource> sources = result.inputs;
  const Gallery gallery = describe_gallery(sources, encoder, run, result.failures);
  result.settings = {"compare", model, notes_of(gallery), {}, !model.is_distance()};
  result.names = names_of(sources);
  result.scores = model.match == Match::kFixed ? compare_fixed(gallery, run)
                                               : compare_moving(gallery, sources, encoder, run);
  return result;
}

std::string heat_map_png(const CompareResult& result) {
  const ShapeModel& model = result.settings.model;
  const std::string title =
      fmt::format("{} {}; preset {}, {} cells, {} match, field {}", to_text(value_of(model.metric)),
                  model.is_distance() ? "distance" : "similarity", to_text(value_of(model.preset)),
                  to_text(value_of(model.cells)), to_text(value_of(model.match)),
                  to_text(value_of(model.field)));
  return encode_png(heat_map(result.scores, result.names, title, !model.is_distance()));
}

void save(const CompareResult& result, const std::filesystem::path& path, Run& run) {
  ResultFile file(path, "compare", result.inputs);
  std::string csv = to_csv({header_of(result)});
  for (int i = 0; i < result.scores.rows; ++i) append_csv_row(csv, row_of(result, i));
  file.outputs().write(file.name(), csv);
  file.outputs().write(file.beside(".heatmap.png"), heat_map_png(result));
  file.commit(result.settings, run);
}

std::vector<Flag> flags_of(CompareOptions& options) {
  std::vector<Flag> flags = {{"INPUT", "", "Images, or folders of them", &options.inputs, true}};
  add_model_flags(flags, options.model, true);
  return flags;
}

}  // namespace jetmatch
