#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jetmatch/atlas/atlas.h"

namespace jetmatch {

// How far, as a fraction, a stated voxel size may be off. BrainGlobe gives 39 µm for 39.0625.
inline constexpr double kVoxelRounding = 0.005;

// What we know of an atlas beyond what its folder says. The facts are in known_atlases.json.
struct KnownAtlas {
  std::string name;           // As users type it.
  std::string metadata_name;  // As BrainGlobe calls it.
  std::string title;
  std::string species;
  std::string citation;
  std::string link;
  std::string terms;

  QuickNiiSpace quicknii;
  // Its files have one of these voxel sizes, or a multiple.
  std::vector<double> resolutions_um;
  // Set if all its resolutions share the centre of their first voxel, not its corner.
  std::optional<double> first_centre_um;
  // BrainGlobe passes Allen's array on unflipped and calls it "asr", though it is "asl".
  bool columns_start_left = false;
  // The orientations in which its files circulate, whatever their headers say.
  std::vector<std::string> layouts;
  double midline_um = 0;
  std::optional<MicronPoint> bregma;
  double pitch_deg = 0;
  // The regions at which cohorts are usually compared, if there is such a list, and its name.
  std::vector<std::uint32_t> summary_ids;
  std::string summary_name;

  std::string labels_url;
  std::string structures_url;
  std::vector<std::pair<std::string, std::string>> template_urls;  // With each one's name.

  [[nodiscard]] MicronPoint extent_um() const;
  // Whether a volume fills this atlas's box.
  [[nodiscard]] bool spans(const VoxelGrid& grid) const;
  // The true grid of one that does. BrainGlobe may have rounded its voxel size.
  [[nodiscard]] VoxelGrid grid_for(const VoxelGrid& stated) const;
};

[[nodiscard]] const std::vector<KnownAtlas>& known_atlases();

// By either of its names, in any case, or null.
[[nodiscard]] const KnownAtlas* find_known_atlas(const std::string& name);
// The same, but throws std::invalid_argument, listing the names.
[[nodiscard]] const KnownAtlas& known_atlas(const std::string& name);

// A grid whose first voxel's corner is the origin.
[[nodiscard]] VoxelGrid corner_grid(const std::array<int, 3>& shape,
                                    const std::array<double, 3>& voxel_um);

}  // namespace jetmatch
