#include <fmt/format.h>

#include <map>

#include "jetmatch/counting/detect.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

std::vector<std::string> columns_of(const Detection& detection) {
  std::vector<std::string> columns{"file", "x", "y", "class", "diameter_px", "score"};
  for (const CellChannel& channel : detection.channels)
    columns.push_back("intensity_" + channel.name);
  return columns;
}

void for_each_row(const Detection& detection, bool empty_images,
                  const std::function<void(const std::vector<Cell>&)>& use) {
  std::vector<Cell> row(columns_of(detection).size());
  for (const ImageCells& image : detection.images) {
    std::ranges::fill(row, Cell());
    row[0] = image.name;
    row[3] = detection.class_of(1);
    if (empty_images && image.examined && image.cells.empty()) use(row);
    for (std::size_t i = 0; i < image.cells.size(); ++i) {
      const LabelledCell& cell = image.cells[i];
      row[1] = rounded(cell.centre.x, 2);
      row[2] = rounded(cell.centre.y, 2);
      row[3] = detection.class_of(cell.channels);
      row[4] = rounded(cell.diameter_px, 1);
      // Down, so that a threshold keeps just the rows that show at least its score.
      row[5] = cell.score > 0 ? Cell(std::floor(100.0 * cell.score) / 100) : Cell();
      for (std::size_t c = 0; c < image.intensities.size(); ++c) {
        const float value = image.intensities[c][i];
        row[6 + c] = rounded(value, std::abs(value) < 10 ? 5 : 2);
      }
      use(row);
    }
  }
}

}  // namespace

Table cells_table(const Detection& detection, bool empty_images) {
  Table table{columns_of(detection)};
  for_each_row(detection, empty_images, [&](const auto& row) { table.rows.push_back(row); });
  return table;
}

std::string cells_csv(const Detection& detection, bool empty_images, Run& run) {
  std::string csv = to_csv({columns_of(detection)});
  for_each_row(detection, empty_images, [&](const auto& row) {
    run.throw_if_cancelled();
    append_csv_row(csv, row);
  });
  return csv;
}

std::string summary_of(const DetectResult& result) {
  std::vector<std::string> lines = result.notes;
  std::ranges::copy(describe(result.channels), std::back_inserter(lines));
  std::size_t cells = 0;
  std::size_t images = 0;
  std::map<std::uint32_t, std::size_t> by_class;
  for (const ImageCells& image : result.images) {
    images += image.examined ? 1 : 0;
    cells += image.cells.size();
    for (const LabelledCell& cell : image.cells) ++by_class[cell.channels];
  }
  std::vector<std::string> parts;
  for (const auto& [found_in, count] : by_class)
    parts.push_back(fmt::format("{}: {}", result.class_of(found_in), count));
  lines.push_back(
      fmt::format("Found {} in {}{}.", counted(cells, "cell"), counted(images, "image"),
                  parts.size() > 1 ? fmt::format(" ({})", fmt::join(parts, "; ")) : ""));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

void save(const DetectResult& result, const std::filesystem::path& path, Run& run) {
  if (!path.has_filename() || std::filesystem::is_directory(path)) {
    throw std::invalid_argument(fmt::format(
        "--out is the folder {}; it must name a file, such as cells.csv", path.string()));
  }
  OutputSet output(path.has_parent_path() ? path.parent_path() : ".", "detect", result.inputs);
  output.write(path.filename(), cells_csv(result, true, run));
  output.write(settings_beside(path.filename()), to_json(CountSettings{result.channels}));
  output.commit(run.warner());
}

}  // namespace jetmatch
