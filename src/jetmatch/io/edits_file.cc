#include "jetmatch/io/edits_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "jetmatch/io/placement_file.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "jetmatch edits";
constexpr int kVersion = 1;

Json json_of(const Edit& edit) {
  Json json{{"atlas", edit.atlas_name}, {"plane", name_of(edit.options.plane)}};
  const Json settings = json_of(edit.options);
  for (const char* key : {"hemisphere", "mirror", "marked-side"})
    json["settings"][key] = settings[key];
  for (std::size_t i = 0; i < edit.sections.size(); ++i)
    json["sections"].push_back(json_of(edit.sections[i], edit.fits.at(i), {}));
  return json;
}

Edit edit_in(const Json& json) {
  Edit edit{json.at("atlas"), options_in(json.at("settings"), json.at("plane"))};
  for (const Json& entry : json.at("sections")) {
    const Section& section = edit.sections.emplace_back(section_in(entry, {}, INT32_MAX));
    edit.fits.push_back(placement_in(entry, section.box));
    if (section.part != std::ssize(edit.sections) ||
        section.parts != std::ssize(json["sections"]) ||
        section.file_size != edit.sections[0].file_size) {
      throw std::invalid_argument("the parts of " + section.source.name + " do not go together");
    }
  }
  if (edit.sections.empty()) throw std::invalid_argument("a picture has no sections");
  return edit;
}

}  // namespace

EditsFile::EditsFile(const std::filesystem::path& folder) : path_(folder / kEditsFileName) {
  std::error_code ignored;
  if (folder.empty() || !std::filesystem::exists(path_, ignored)) return;
  read_our_json(path_, kFormat, kVersion, "Restore it, or rename it to go on without its edits.",
                [&](const Json& json) {
                  for (const Json& picture : json.at("pictures")) {
                    edits_.push_back(edit_in(picture));
                    lines_.push_back(dumped(picture));
                  }
                });
}

bool EditsFile::put(const Edit& edit) {
  const Edit* earlier = edit_for(edit.sections[0], edits_, [](const Section&) { return true; });
  if (earlier == nullptr) {
    edits_.push_back(edit);
    lines_.push_back(dumped(json_of(edit)));
    return true;
  }
  if (earlier->time() >= edit.time()) return false;
  const std::size_t index = earlier - edits_.data();
  edits_[index] = edit;
  lines_[index] = dumped(json_of(edit));
  return true;
}

void EditsFile::write(const FolderLock&) const {
  write_file(path_, fmt::format("{{\n \"format\": \"{}\",\n \"version\": {},\n \"jetmatch\": "
                                "\"{}\",\n \"pictures\": [\n  {}\n ]\n}}\n",
                                kFormat, kVersion, version(), fmt::join(lines_, ",\n  ")));
}

}  // namespace jetmatch
