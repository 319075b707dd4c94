#include "jetmatch/store/known_atlases.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "jetmatch/io/csv.h"

namespace jetmatch {
namespace {

constexpr const char* kKnownAtlases =
#include "known_atlases.json.inc"
    ;

KnownAtlas from_json(const nlohmann::json& json) {
  KnownAtlas known{json["name"],     json["metadata_name"], json["title"], json["species"],
                   json["citation"], json["link"],          json["terms"]};
  const double voxel = json["quicknii"]["voxel_um"];
  known.quicknii = {json["quicknii"]["target"], json["quicknii"]["size"], {voxel, voxel, voxel}};
  json["resolutions_um"].get_to(known.resolutions_um);
  if (json.contains("first_centre_um")) known.first_centre_um = json["first_centre_um"];
  known.columns_start_left = json.value("columns_start_left", false);
  known.layouts = json.value("layouts", known.layouts);
  known.midline_um = json["midline_um"];
  known.bregma = {json["bregma_um"][0], json["bregma_um"][1], json["bregma_um"][2]};
  known.pitch_deg = json.value("pitch_deg", 0.0);
  if (json.contains("summary")) {
    json["summary"]["ids"].get_to(known.summary_ids);
    known.summary_name = json["summary"]["name"];
  }
  known.labels_url = json["labels"];
  known.structures_url = json["structures"];
  known.template_urls = json.value("templates", known.template_urls);
  return known;
}

}  // namespace

MicronPoint KnownAtlas::extent_um() const {
  return quicknii.to_position({1.0 * quicknii.size[0], 0, 0});
}

bool KnownAtlas::spans(const VoxelGrid& grid) const {
  for (int axis = 0; axis < 3; ++axis) {
    const double extent = extent_um()[axis];
    // A volume that was thinned by a step that does not divide it ends within a voxel.
    const double slack = std::max(kVoxelRounding * extent, 0.99 * grid.voxel_um[axis]);
    if (std::abs(grid.shape[axis] * grid.voxel_um[axis] - extent) > slack) return false;
  }
  return true;
}

VoxelGrid KnownAtlas::grid_for(const VoxelGrid& stated) const {
  VoxelGrid grid = stated;
  for (int axis = 0; axis < 3; ++axis) {
    const double exact = extent_um()[axis] / grid.shape[axis];
    if (std::abs(exact / grid.voxel_um[axis] - 1) < kVoxelRounding) grid.voxel_um[axis] = exact;
    grid.first_um[axis] = first_centre_um.value_or(grid.voxel_um[axis] / 2);
  }
  return grid;
}

const std::vector<KnownAtlas>& known_atlases() {
  static const std::vector<KnownAtlas> kAll = [] {
    std::vector<KnownAtlas> all;
    for (const auto& json : nlohmann::json::parse(kKnownAtlases)) all.push_back(from_json(json));
    return all;
  }();
  return kAll;
}

const KnownAtlas* find_known_atlas(const std::string& name) {
  if (name.find_first_of("/.") != std::string::npos) return nullptr;
  const std::string key = column_key(name);
  for (const KnownAtlas& known : known_atlases()) {
    if (key == column_key(known.name) || key == column_key(known.metadata_name)) return &known;
  }
  return nullptr;
}

const KnownAtlas& known_atlas(const std::string& name) {
  if (const KnownAtlas* known = find_known_atlas(name)) return *known;
  std::string names;
  for (const KnownAtlas& known : known_atlases()) names += (names.empty() ? "" : ", ") + known.name;
  throw std::invalid_argument("there is no atlas \"" + name + "\" to fetch; choose from " + names);
}

VoxelGrid corner_grid(const std::array<int, 3>& shape, const std::array<double, 3>& voxel_um) {
  const MicronPoint voxel{voxel_um[0], voxel_um[1], voxel_um[2]};
  return {shape, voxel, 0.5 * voxel};
}

}  // namespace jetmatch
