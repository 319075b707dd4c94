#include "jetmatch/commands/shapes/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/npy.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/shape_pictures.h"
#include "jetmatch/shapes/score_matrix.h"

namespace jetmatch {
namespace {

constexpr int kScoreDecimals = 6;

std::vector<std::string> header_of(const CompareResult& result) {
  std::vector<std::string> header = {"file"};
  header.insert(header.end(), result.names.begin(), result.names.end());
  return header;
}

std::vector<Cell> row_of(const CompareResult& result, int i) {
  std::vector<Cell> row = {result.names[i]};
  row.reserve(1 + result.scores.cols);
  for (int j = 0; j < result.scores.cols; ++j)
    row.push_back(rounded(result.scores(i, j), kScoreDecimals));
  return row;
}

// A distance on a fixed lattice needs no jet but the nodes'. Other metrics judge blankness by the
// whole image, and a lattice with no spacing of its own follows the sampling.
ShapeModel sparsest(ShapeModel model) {
  constexpr int kMostSampling = 64;
  if (model.is_distance() && model.match == Match::kFixed && !model.searches_poses() &&
      !model.has_grouping() && model.pooling == 0 && model.grid_spacing > 0) {
    model.sampling = kMostSampling;
  }
  return model;
}

// Those rows and columns of a matrix; NaN for an index below 0.
cv::Mat1f picked(const cv::Mat1f& scores, std::span<const int> indices) {
  const int count = static_cast<int>(indices.size());
  cv::Mat1f result(count, count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      result(i, j) = indices[i] < 0 || indices[j] < 0 ? NAN : scores(indices[i], indices[j]);
    }
  }
  return result;
}

void write_array(const CompareResult& result, ResultFile& file) {
  std::vector<std::string> names;
  std::vector<int> rows;
  for (int next = 0; const auto& [name, was_read] : result.given) {
    names.push_back(name);
    rows.push_back(was_read ? next++ : -1);
  }
  const cv::Mat1f scores = picked(result.scores, rows);
  write_npy(file.outputs().stage(file.name()), std::array{rows.size(), rows.size()},
            {scores[0], scores.total()});
  file.write_names(names);
}

void write_table(const CompareResult& result, ResultFile& file, Run& run) {
  // Four digits, the point, the decimals and a comma. Growing by steps would copy it over and over.
  constexpr std::size_t kUsualCellBytes = 6 + kScoreDecimals;
  std::string csv = to_csv({header_of(result)});
  csv.reserve(2 * csv.size() + kUsualCellBytes * result.scores.total());
  for (int i = 0; i < result.scores.rows; ++i) {
    run.throw_if_cancelled();
    append_csv_row(csv, row_of(result, i));
  }
  file.outputs().write(file.name(), csv);
}

}  // namespace

Table CompareResult::table() const {
  Table result{header_of(*this)};
  for (int i = 0; i < scores.rows; ++i) result.rows.push_back(row_of(*this, i));
  return result;
}

CompareResult compare(const CompareOptions& options, Run& run) {
  if (options.inputs.empty() || !options.pairs.empty() || !options.by.empty()) {
    throw std::invalid_argument("compare needs either images, or --pairs and perhaps --by.");
  }
  const ShapeModel model = resolve(options.model);
  const ShapeEncoder encoder(sparsest(model));
  const ShapeList list = list_shapes(options.inputs);
  if (list.order.size() > kMaxCompared) {
    throw std::invalid_argument(
        fmt::format("compare takes at most {} images, and was given {}. To find each one's nearest "
                    "neighbours, use identify --leave-one-out.",
                    kMaxCompared, list.order.size()));
  }
  CompareResult result{.inputs = list.images};
  std::vector<ImageSource> sources = list.images;
  const Gallery gallery = describe_gallery(sources, encoder, run, result.failures);
  result.settings = {"compare", model, notes_of(gallery), {}, !model.is_distance()};

  std::map<std::string, int> entry_of;
  for (int i = 0; i < std::ssize(sources); ++i) entry_of[sources[i].name] = i;
  std::vector<int> entries;
  for (const std::size_t i : list.order) {
    const std::string& name = list.images[i].name;
    result.given.emplace_back(name, entry_of.contains(name));
    if (!entry_of.contains(name)) continue;
    result.names.push_back(name);
    entries.push_back(entry_of[name]);
  }
  const auto describe = [&](std::size_t i) {
    return describe_shape(read_shape(sources[i], model), encoder);
  };
  result.scores = picked(score_matrix(gallery, describe, run), entries);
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
  if (lower_case(path.extension().string()) == ".npy") {
    write_array(result, file);
  } else {
    write_table(result, file, run);
  }
  file.outputs().retire(file.beside(".summary.csv"));
  file.outputs().write(file.beside(".heatmap.png"), heat_map_png(result));
  file.commit(result.settings, run);
}

std::vector<Flag> flags_of(CompareOptions& options) {
  std::vector<Flag> flags = {
      {"INPUT", "", "Images, or folders of them", &options.inputs},
      {"--pairs", "FILE",
       "In place of images, a table of trials whose columns a and b name two each", &options.pairs},
      {"--by", "COLUMN", "The column to summarise trials by (default: condition, if there is one)",
       &options.by}};
  add_model_flags(flags, options.model, true);
  return flags;
}

}  // namespace jetmatch
