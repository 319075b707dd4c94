#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "jetmatch/commands/shapes/jets.h"
#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/npy.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

bool was_resized(const JetsResult& result) {
  return std::ranges::any_of(result.settings.images, [](const DescribedImage& image) {
    return image.size != image.described_size;
  });
}

std::vector<std::string> columns_of(const JetsResult& result) {
  std::vector<std::string> columns = {"node",        "x",         "y",    "scale",
                                      "orientation", "magnitude", "phase"};
  if (!result.several.empty()) columns.insert(columns.begin(), "file");
  if (!result.raw.empty()) columns.emplace_back("raw");
  if (!result.parts.empty()) columns.insert(columns.end(), {"real", "imaginary"});
  if (was_resized(result)) columns.insert(columns.end(), {"resized_x", "resized_y"});
  return columns;
}

// With the digits that a float has, not those of the double that equals it.
Cell cell_of(float value) {
  if (!std::isfinite(value)) return {};
  constexpr int kDigits = 7;
  const int leading = value == 0 ? 0 : static_cast<int>(std::floor(std::log10(std::abs(value))));
  return rounded(value, std::clamp(kDigits - 1 - leading, 0, 20));
}

void for_each_row(const JetsResult& result,
                  const std::function<void(const std::vector<Cell>&)>& use) {
  const auto orientations = static_cast<std::int64_t>(result.shape.back());
  const std::int64_t channels = std::ssize(result.magnitudes) / std::ssize(result.nodes);
  const std::int64_t nodes_each =
      std::ssize(result.nodes) / std::max<std::int64_t>(std::ssize(result.several), 1);
  const bool resized = was_resized(result);
  std::vector<Cell> row;
  for (std::int64_t node = 0; node < std::ssize(result.nodes); ++node) {
    const cv::Point at = result.nodes[node];
    const auto* image = result.several.empty() ? nullptr : &result.several[node / nodes_each];
    if (image != nullptr && !image->to_input) continue;
    const PixelPoint in_input =
        (image != nullptr ? *image->to_input : result.to_input)({1.0 * at.x, 1.0 * at.y});
    for (std::int64_t j = 0; j < channels; ++j) {
      const std::int64_t i = node * channels + j;
      row = {node % nodes_each,
             std::int64_t{cvRound(in_input.x)},
             std::int64_t{cvRound(in_input.y)},
             j / orientations,
             j % orientations,
             cell_of(result.magnitudes[i]),
             result.phases.empty() ? Cell{} : cell_of(result.phases[i])};
      if (!result.raw.empty()) row.push_back(cell_of(result.raw[i]));
      if (!result.parts.empty()) {
        row.push_back(cell_of(result.parts[2 * node * channels + j]));
        row.push_back(cell_of(result.parts[(2 * node + 1) * channels + j]));
      }
      if (image != nullptr) row.insert(row.begin(), image->name);
      if (resized) row.insert(row.end(), {std::int64_t{at.x}, std::int64_t{at.y}});
      use(row);
    }
  }
}

// A row at a time: every pixel of a large image makes gigabytes of text.
void write_rows(const JetsResult& result, const std::filesystem::path& path, Run& run) {
  std::ofstream file(path, std::ios::binary);
  file << to_csv({columns_of(result)});
  std::string line;
  for_each_row(result, [&](const std::vector<Cell>& row) {
    run.throw_if_cancelled();
    line.clear();
    append_csv_row(line, row);
    file << line;
  });
  file.close();
  if (!file) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot write " + path.filename().string());
  }
}

void write_arrays(const JetsResult& result, ResultFile& file) {
  const LargeVector<float>& main = result.parts.empty() ? result.magnitudes : result.parts;
  write_npy(file.outputs().stage(file.name()), result.shape_of(main), main);
  file.outputs().retire(file.beside(".names.csv"));
  if (!result.several.empty()) file.write_names(result.names());
  for (const auto& [ending, values] :
       {std::pair{".phase.npy", &result.phases}, {".raw.npy", &result.raw}}) {
    file.outputs().retire(file.beside(ending));
    if (!values->empty())
      write_npy(file.outputs().stage(file.beside(ending)), result.shape, *values);
  }
}

}  // namespace

std::vector<std::string> JetsResult::names() const {
  if (several.empty()) return {inputs.front().name};
  std::vector<std::string> result;
  for (const OfImage& image : several) result.push_back(image.name);
  return result;
}

std::vector<std::size_t> JetsResult::shape_of(const LargeVector<float>& array) const {
  std::vector<std::size_t> result = shape;
  if (&array == &parts) result[result.size() - 2] *= 2;
  return result;
}

Table JetsResult::table() const {
  Table result{columns_of(*this)};
  for_each_row(*this, [&](const std::vector<Cell>& row) { result.rows.push_back(row); });
  return result;
}

void save(const JetsResult& result, const std::filesystem::path& path, Run& run) {
  const std::string suffix = lower_case(path.extension().string());
  if (suffix != ".csv" && suffix != ".npy") {
    throw std::invalid_argument(fmt::format("{} must end in .csv or .npy.", path.string()));
  }
  ResultFile file(path, "jets", result.inputs);
  if (suffix == ".csv") {
    write_rows(result, file.outputs().stage(file.name()), run);
  } else {
    write_arrays(result, file);
  }
  file.commit(result.settings, run);
}

}  // namespace jetmatch
