#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "jetmatch/atlas/chosen_regions.h"

namespace jetmatch {

// The regions that `text` lists by acronym, name or id. Letter case matters only where it tells two
// regions apart. Throws std::runtime_error, starting with `where`, for a word that names none.
[[nodiscard]] std::vector<RegionIndex> regions_named(std::string_view text,
                                                     const Ontology& ontology,
                                                     const std::string& where);

// What --regions names: a file with a list of acronyms or a table name,acronym that merges them, or
// else such a list itself. In the order given.
[[nodiscard]] RegionChoice read_region_choice(const std::filesystem::path& given,
                                              const Ontology& ontology);

}  // namespace jetmatch
