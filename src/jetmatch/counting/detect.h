#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/counting/cell_channels.h"
#include "jetmatch/io/table.h"
#include "jetmatch/measure/cells/labelling.h"

namespace jetmatch {

struct ImageCells {
  std::string name;
  // False if the image failed or was passed over.
  bool examined = false;
  std::vector<LabelledCell> cells;
  // By channel, then by cell.
  std::vector<std::vector<float>> intensities;
};

struct Detection {
  std::vector<CellChannel> channels;
  // One for each image that was given.
  std::vector<ImageCells> images;
  std::size_t failed_inputs = 0;

  // "cFos+PV", from LabelledCell::channels.
  [[nodiscard]] std::string class_of(std::uint32_t found_in) const;
};

// May change the cells that one channel gave on one image, before channels are joined. It is called
// from any thread. A cell that it adds needs only a centre and a diameter.
using AmendCells =
    std::function<void(std::size_t image, const CellChannel&, std::vector<FoundCell>& cells)>;

// Warns of each image that fails, and throws std::runtime_error if all do.
[[nodiscard]] Detection detect_cells(std::span<const StainedImage> images,
                                     std::vector<CellChannel> channels, Run& run,
                                     const AmendCells& amend = {});

struct DetectOptions {
  std::vector<ImageSource> inputs;
  CellOptions cells;
  // Left out, it is what each file states.
  std::optional<double> pixel_size_um;
};

struct DetectResult : Detection {
  std::vector<ImageSource> inputs;
  // Sentences for the summary.
  std::vector<std::string> notes;
};

// Finds the nuclei or cell bodies in images, with no atlas.
[[nodiscard]] DetectResult detect(const DetectOptions& options, Run& run);

// A row for each cell. With `empty_images`, one with no position for each image that has none.
[[nodiscard]] Table cells_table(const Detection& detection, bool empty_images = true);
// The same as CSV, in far less memory.
[[nodiscard]] std::string cells_csv(const Detection& detection, bool empty_images, Run& run);

[[nodiscard]] std::string summary_of(const DetectResult& result);

// Writes the table, and its settings beside it.
void save(const DetectResult& result, const std::filesystem::path& path, Run& run);

}  // namespace jetmatch
