#include "jetmatch/io/provenance.h"

#include <nlohmann/json.hpp>

#include "jetmatch/io/hasher.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "jetmatch provenance";
constexpr int kVersion = 1;

template <class Enum>
Enum called(const Json& word, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (word == name_of(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  throw std::invalid_argument("it has the unknown word " + dumped(word));
}

std::string hash_of_labels(const Atlas& atlas) {
  const Labels& labels = atlas.labels;
  Hasher hasher;
  hasher.add(labels.runs.data(), labels.runs.size() * sizeof(LabelRun));
  for (const Region& region : atlas.ontology)
    hasher.add(&region.id, sizeof region.id).add(&region.parent, sizeof region.parent);
  return hasher.add(&labels.grid.voxel_um, sizeof labels.grid.voxel_um).hex();
}

}  // namespace

std::vector<CountedSection> counted_sections(const Brain& brain) {
  std::vector<CountedSection> sections;
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    const Section& section = brain.sections[i];
    const Placement& placement = brain.placements[i];
    const MicronPoint middle = placement.plane({section.box.width / 2.0, section.box.height / 2.0});
    sections.push_back({section.source.name, section.part, section.series, placement.status,
                        placement.note, placement.side_source,
                        std::round(dot(middle, view_of(brain.options.plane).deeper))});
  }
  return sections;
}

Provenance provenance_of(const Brain& brain, const RegionChoice& choice) {
  const auto& [atlas, folder, hash] = *brain.atlas;
  Provenance provenance{atlas.name,
                        folder,
                        hash,
                        hash_of_labels(atlas),
                        brain.options.plane,
                        counted_sections(brain)};
  for (const auto& [region, members] : choice) {
    auto& [name, ids] = provenance.regions.emplace_back();
    name = valid_utf8(region.acronym);
    for (const RegionIndex member : members) ids.push_back(atlas.ontology[member].id);
  }
  return provenance;
}

std::string to_json(const Provenance& provenance, const std::filesystem::path& folder) {
  Json json{{"format", kFormat},
            {"version", kVersion},
            {"atlas",
             {{"name", provenance.atlas_name},
              {"hash", provenance.atlas_hash},
              {"labels_hash", provenance.labels_hash}}},
            {"plane", name_of(provenance.plane)},
            {"sections", Json::array()}};
  put_path(json["atlas"], provenance.atlas_folder, weakly_canonical(absolute(folder)));
  for (const CountedSection& section : provenance.sections) {
    json["sections"].push_back({{"file", section.file},
                                {"part", section.part},
                                {"series", section.series + 1},
                                {"status", name_of(section.status)},
                                {"note", section.note},
                                {"side_source", name_of(section.side_source)},
                                {"depth_um", section.depth_um}});
  }
  for (const auto& [name, ids] : provenance.regions)
    json["regions"].push_back({{"name", name}, {"ids", ids}});
  return dumped(json, 1) + "\n";
}

Provenance read_provenance(const std::filesystem::path& path) {
  Provenance provenance;
  read_our_json(path, kFormat, kVersion, "Run `regions` again.", [&](const Json& json) {
    const Json& atlas = json.at("atlas");
    provenance = {atlas.at("name"), get_path(atlas, path.parent_path()), atlas.at("hash"),
                  atlas.at("labels_hash"), called(json.at("plane"), CuttingPlane::kHorizontal)};
    for (const Json& each : json.at("sections")) {
      provenance.sections.push_back(
          {each.at("file"), each.at("part"), std::max(each.at("series").get<int>(), 1) - 1,
           called(each.at("status"), Status::kExcluded), each.at("note"),
           called(each.at("side_source"), SideSource::kMarked), each.at("depth_um")});
    }
    for (const Json& each : json.value("regions", Json::array()))
      provenance.regions.emplace_back(each.at("name"), each.at("ids"));
  });
  return provenance;
}

}  // namespace jetmatch
