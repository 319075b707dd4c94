#include "jetmatch/commands/shapes/pairs.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <opencv2/core.hpp>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/score_pairs.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"
#include "jetmatch/io/trial_table.h"

namespace jetmatch {
namespace {

constexpr int kScoreDecimals = 6;

struct NamedPairs {
  // In order of appearance.
  std::vector<ImageSource> images;
  // Of the rows that name two images.
  std::vector<ImagePair> pairs;
  std::vector<std::size_t> rows;
};

NamedPairs pairs_of(const TrialTable& trials, const std::filesystem::path& file, Run& run,
                    std::vector<std::string>& failures) {
  NamedPairs named;
  std::map<std::string, std::size_t> by_cell;
  std::map<std::filesystem::path, std::size_t> by_file;
  const auto image = [&](const std::string& cell) {
    if (const auto known = by_cell.find(cell); known != by_cell.end()) return known->second;
    const std::filesystem::path path = path_in_table(file, cell);
    const auto [found, is_new] = by_file.try_emplace(file_identity(path), named.images.size());
    if (is_new) named.images.push_back({path, cell});
    refuse_too_many(named.images.size());
    return by_cell[cell] = found->second;
  };
  for (std::size_t row = 0; row < trials.table.rows.size(); ++row) {
    run.throw_if_cancelled();
    const std::string& a = trials.text(row, trials.a);
    const std::string& b = trials.text(row, trials.b);
    if (a.empty() || b.empty()) {
      run.warn(failures.emplace_back(
          fmt::format("{}: column {} names no image.", trials.places[row], a.empty() ? "a" : "b")));
      continue;
    }
    named.pairs.push_back({image(a), image(b)});
    named.rows.push_back(row);
  }
  return named;
}

std::vector<Cell> statistics_of(const std::string& condition, const std::vector<double>& scores) {
  const auto count = static_cast<double>(scores.size());
  cv::Scalar mean(NAN);
  cv::Scalar spread(NAN);
  double least = NAN;
  double most = NAN;
  if (!scores.empty()) {
    cv::meanStdDev(scores, mean, spread);
    cv::minMaxLoc(scores, &least, &most);
  }
  const double sd = count > 1 ? spread[0] * std::sqrt(count / (count - 1)) : NAN;
  std::vector<Cell> row = {condition, std::ssize(scores)};
  for (const double value : {mean[0], sd, sd / std::sqrt(count), least, most}) {
    row.push_back(rounded(value, kScoreDecimals));
  }
  return row;
}

Table summary_of(const TrialTable& trials, std::size_t column,
                 std::span<const std::optional<double>> scores) {
  std::vector<std::string> conditions;
  std::map<std::string, std::vector<double>> scores_in;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const auto [group, is_new] = scores_in.try_emplace(label_key(trials.text(row, column)));
    if (is_new) conditions.push_back(trials.text(row, column));
    if (scores[row]) group->second.push_back(*scores[row]);
  }
  Table summary{{trials.table.columns[column], "n", "mean", "sd", "sem", "min", "max"}};
  for (const std::string& condition : conditions) {
    summary.rows.push_back(statistics_of(condition, scores_in[label_key(condition)]));
  }
  return summary;
}

}  // namespace

PairsResult compare_pairs(const CompareOptions& options, Run& run) {
  if (!options.inputs.empty()) {
    throw std::invalid_argument("--pairs names the images itself; give no others.");
  }
  const ShapeEncoder encoder(resolve(options.model));
  const ShapeModel& model = encoder.model();
  TrialTable trials = read_trials(options.pairs, options.by);
  PairsResult result;
  const NamedPairs named = pairs_of(trials, options.pairs, run, result.failures);
  const PairScores found = score_pairs(named.images, named.pairs, encoder, run, result.failures);
  if (found.described.empty()) {
    throw std::runtime_error("no trial could be scored: " + result.failures.back());
  }
  result.settings = {"compare", model, found.described, {}, !model.is_distance()};
  result.inputs = named.images;
  result.inputs.push_back({options.pairs});

  std::vector<std::optional<double>> scores(trials.table.rows.size());
  for (std::size_t i = 0; i < named.rows.size(); ++i) scores[named.rows[i]] = found.scores[i];
  if (trials.condition) result.summary = summary_of(trials, *trials.condition, scores);
  result.trials = std::move(trials.table);
  result.trials.columns.emplace_back("score");
  for (std::size_t row = 0; row < scores.size(); ++row) {
    result.trials.rows[row].push_back(rounded(scores[row], kScoreDecimals));
  }
  return result;
}

void save(const PairsResult& result, const std::filesystem::path& path, Run& run) {
  if (lower_case(path.extension().string()) == ".npy") {
    throw std::invalid_argument(
        fmt::format("{} cannot hold a table of trials; end it in .csv.", path.string()));
  }
  ResultFile file(path, "compare", result.inputs);
  file.outputs().write(file.name(), to_csv(result.trials));
  file.outputs().retire(file.beside(".heatmap.png"));
  file.outputs().retire(file.beside(".summary.csv"));
  if (!result.summary.columns.empty()) {
    file.outputs().write(file.beside(".summary.csv"), to_csv(result.summary));
  }
  file.commit(result.settings, run);
}

}  // namespace jetmatch
