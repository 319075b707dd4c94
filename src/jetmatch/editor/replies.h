#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "jetmatch/editor/desk.h"

namespace jetmatch {

// What the page is told of a brain.

// Names a section for as long as its box stays, and tells nothing of any path.
[[nodiscard]] std::string id_of(const Section& section);
// Changes with its fit, and with anything that is said of it.
[[nodiscard]] std::string version_of(const Section& section, const Placement& placement);
// Throws Conflict if there is none.
[[nodiscard]] std::size_t index_of(const Brain& brain, const std::string& id);

[[nodiscard]] std::string page_of(Desk& desk);
// With every section, unless the page has them at this revision already.
[[nodiscard]] nlohmann::json news_of(Desk& desk, const std::string& window, std::uint64_t known);
// As a part of the report, without its pictures.
[[nodiscard]] nlohmann::json detail_of(const Desk::State& state, std::size_t index);
// The outlines of a plane that is wished for.
[[nodiscard]] nlohmann::json preview_of(const Desk::State& state, std::size_t index,
                                        const Wish& wish);
// The tracks that were clicked, and why any could not be fitted.
[[nodiscard]] nlohmann::json tracks_of(const Desk::State& state);
// How a channel's cells are found.
[[nodiscard]] nlohmann::json tuning_of(Desk& desk, const Desk::State& state, std::size_t index,
                                       const std::string& channel);
// One of the atlas's references on that plane, bent onto the section's box, as JPEG.
[[nodiscard]] std::string atlas_picture(const Desk::State& state, std::size_t index,
                                        const Wish& wish, std::size_t reference);

}  // namespace jetmatch
