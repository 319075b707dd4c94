#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/cell_channels.h"
#include "jetmatch/counting/track_fits.h"

namespace jetmatch {

// How what a person has marked in the editor bears on cells and tracks.

// What Marks call `channel`, which is a name or a number. Throws if the image has no such channel.
[[nodiscard]] std::string marked_name(const StainedImage& image, const std::string& channel);

// The latest for a channel that Marks call `name`. It has no values if there is none.
[[nodiscard]] CellTuning tuning_of(const Brain& brain, const std::string& name);

// Takes away and adds the cells of that channel that are marked on `image`, within `area`.
void amend_cells(const Survey& survey, const StainedImage& image, const CellChannel& channel,
                 const cv::Rect& area, std::vector<FoundCell>& cells);

[[nodiscard]] std::vector<TrackClick> marked_clicks(const Survey& survey);

}  // namespace jetmatch
