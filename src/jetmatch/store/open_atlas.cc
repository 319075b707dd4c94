#include "jetmatch/store/open_atlas.h"

#include <fmt/core.h>

#include <fstream>

#include "jetmatch/base/platform.h"
#include "jetmatch/io/atlas/brainglobe.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/store/cache.h"
#include "jetmatch/store/fetch.h"
#include "jetmatch/store/load_atlas.h"

#include "jetmatch/atlas/prepare.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Raise it whenever load_atlas would give another result, or Atlas changes.
constexpr int kPreparation = 4;

fs::path find_atlas(const std::string& name, Run& run) {
  const KnownAtlas* known = find_known_atlas(name);
  std::error_code ignored;
  if (known == nullptr ? fs::is_directory(name, ignored)
                       : fs::exists(fs::path(name) / kMetadataFile, ignored)) {
    return name;
  }
  if (known != nullptr) return fetch_atlas(*known, run);
  const std::vector<fs::path> installed = installed_brainglobe_atlases();
  for (auto folder = installed.rbegin(); folder != installed.rend(); ++folder) {
    const std::string versioned = folder->filename();
    if (versioned == name || versioned.starts_with(name + "_v")) return *folder;
  }
  throw std::runtime_error(fmt::format(
      "\"{}\" is neither a folder nor the name of an atlas. `jetmatch atlas list` shows the names, "
      "and `jetmatch atlas import` makes a folder from volumes.",
      name));
}

// Hashes the files' content, and remembers the result for as long as none of them is touched.
std::string content_hash(const fs::path& folder, Run& run) {
  std::vector<std::string> names{kMetadataFile, kStructuresFile, kAnnotationFile, kHemispheresFile};
  for (const std::string& name : reference_names(folder, read_metadata(folder))) {
    names.push_back(name + ".tiff");
  }
  std::string stamps = folder;
  for (const std::string& name : names) {
    stamps += fmt::format("\n{} {}", name, platform::change_stamp(folder / name));
  }
  const auto hash_files = [&] {
    Hasher hasher;
    std::string chunk(1 << 18, '\0');
    for (const std::string& name : names) {
      hasher.add(name);
      for (std::ifstream stream(folder / name, std::ios::binary); stream;) {
        hasher.add(chunk.data(), stream.read(chunk.data(), std::ssize(chunk)).gcount());
      }
    }
    return hasher.hex();
  };
  // If this cannot be kept, neither can the atlas, and one warning is enough.
  Run quiet = run.without_warnings();
  return cached(
      {"hash", stamps}, hash_files, [](Archive& archive, std::string& hash) { archive(hash); },
      quiet);
}

void reference_fields(Archive& archive, std::vector<Reference>& references) {
  archive.length_of(references);
  for (Reference& reference : references) {
    archive(reference.name, reference.volume.grid, reference.volume.voxels);
  }
}

void atlas_fields(Archive& archive, Atlas& atlas) {
  archive(atlas.name, atlas.labels.grid, atlas.labels.runs, atlas.labels.row_starts,
          atlas.tissue.grid, atlas.tissue.voxels, atlas.painted, atlas.extent_um, atlas.brain,
          atlas.midline_um, atlas.bregma, atlas.pitch_deg, atlas.quicknii.target,
          atlas.quicknii.size, atlas.quicknii.voxel_um);
  archive.length_of(atlas.ontology);
  for (Region& region : atlas.ontology) {
    archive(region.id, region.acronym, region.name, region.parent, region.rgb);
  }
  reference_fields(archive, atlas.references);
}

}  // namespace

OpenedAtlas open_atlas(const std::string& name_or_folder, Run& run) {
  const fs::path folder = fs::canonical(find_atlas(name_or_folder, run));
  const std::string hash = content_hash(folder, run);
  return {cached(
              {"atlas", fmt::format("{} {}", kPreparation, hash)},
              [&] { return load_atlas(folder, 1, run); }, atlas_fields, run),
          folder, hash};
}

std::vector<Reference> open_close_references(const OpenedAtlas& opened, Run& run) {
  constexpr int kDetail = 2;
  const Atlas& atlas = opened.atlas;
  if (atlas.painted || working_grid(atlas.labels, kDetail).voxel_um == atlas.tissue.grid.voxel_um)
    return {};
  // Opening the atlas has given every warning already.
  Run quiet = run.without_warnings();
  return cached(
      {"references", fmt::format("{} {}", kPreparation, opened.hash)},
      [&] { return load_atlas(opened.folder, kDetail, quiet).references; }, reference_fields,
      quiet);
}

}  // namespace jetmatch
