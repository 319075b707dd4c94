#include "jetmatch/ingest/image_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "jetmatch/ingest/name_fields.h"
#include "jetmatch/ingest/words.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Parts = std::vector<std::string>;

// No file system allows a longer path.
constexpr std::size_t kLongestName = 4096;

std::string with_slashes(std::string_view name) {
  std::string path(trimmed(name));
  std::ranges::replace(path, '\\', '/');
  return path;
}

Parts parts_of(std::string_view name) {
  Parts parts;
  for (const fs::path& part : fs::path(folded(with_slashes(name))).relative_path()) {
    if (part != "." && part != ".." && !part.empty()) parts.push_back(part);
  }
  return parts;
}

// Whether a folder of this name could hold any animal's images.
bool is_common(const std::string& folder) {
  static const std::regex kCommon(
      "[a-z]:|file:|((raw|data|scan|image|img|picture|photo|tiff?|png|jpe?g|export|original|input|"
      "section|slice|slide|file|desktop|download|document|home|user|volume|mnt|media|tmp|temp|"
      "qupath|fiji|project)s?[ _-]?)+");
  return std::regex_match(folder, kCommon);
}

Parts telling(Parts folders) {
  std::erase_if(folders, is_common);
  return folders;
}

// Whether a name tells more than a section's number, as m1_s059 does and Section-03 does not.
bool names_its_animal(const std::string& stem) {
  static const std::set<std::string> kCounters{"s",  "sec",   "section", "slice", "slide",
                                               "sl", "scene", "c",       "z"};
  std::vector<NameField> fields = fields_of(stem);
  if (!fields.empty()) fields.pop_back();
  return std::ranges::any_of(fields, [](const NameField& field) {
    return !kCounters.contains(field.word()) && (!field.word().empty() || field.digits.size() > 2);
  });
}

// Whether one of `theirs` stands where `ours` have its sibling, as m2 does to m1.
bool has_sibling(const Parts& theirs, const Parts& ours) {
  return std::ranges::any_of(theirs, [&](const std::string& other) {
    return std::ranges::count(ours, other) == 0 &&
           std::ranges::any_of(ours,
                               [&](const std::string& own) { return are_siblings(other, own); });
  });
}

Parts last(const Parts& parts, std::size_t count) {
  return {parts.end() - static_cast<std::ptrdiff_t>(std::min(count, parts.size())), parts.end()};
}

// A full path may be from another machine, so only its end has to agree.
bool folders_agree(const Parts& typed, bool in_full, const Parts& own, const std::string& stem) {
  const Parts theirs = in_full ? last(telling(typed), 1) : telling(typed);
  const Parts ours = telling(own);
  if (has_sibling(last(telling(typed), 2), last(ours, 2))) return false;
  return names_its_animal(stem) || std::ranges::all_of(theirs, [&](const std::string& folder) {
           return std::ranges::count(ours, folder) > 0;
         });
}

// Whether the mention's path leads to this image's file or a copy of it; nothing if it leads
// nowhere.
std::optional<bool> leads_to(const Mention& mention, const fs::path& path,
                             const std::string& digest) {
  std::error_code ignored;
  std::optional<bool> found;
  for (const fs::path& start : {mention.folder, fs::path(".")}) {
    const fs::path other = start / with_slashes(mention.name);
    if (!fs::is_regular_file(other, ignored)) continue;
    const std::string own = digest.empty() ? digest_of_scan(path) : digest;
    if (fs::equivalent(other, path, ignored) || digest_of_scan(other) == own) return true;
    if (!own.empty()) found = false;
  }
  return found;
}

bool has_words(const Parts& text, const Parts& words) {
  return !words.empty() &&
         std::search(text.begin(), text.end(), words.begin(), words.end()) != text.end();
}

}  // namespace

void ImageIndex::add(std::size_t image, const ImageSource& source, const ScanRecord& scan) {
  Entry entry{.image = image,
              .name = source.name,
              .path = source.path,
              .digest = scan.digest,
              .named = parts_of(scan.file),
              .scene = scan.scene,
              .scene_number = scan.scene_number,
              .shares_file = scan.shares_file};
  if (entry.named.empty()) entry.named = {""};
  entry.file = entry.named.back();
  entry.named.back() = stem_of(entry.file);
  if (!source.path.empty())
    entry.folders = parts_of(fs::absolute(source.path).lexically_normal().parent_path().string());
  exact_.emplace(source.name, image);
  const auto put = [&] {
    by_stem_.emplace(entry.named.back(), entries_.size());
    entries_.push_back(entry);
  };
  put();
  // As the Python package saves the scenes of a CZI, LIF or ND2 file.
  static const std::regex kConverted(R"((.*\.(?:czi|lif|nd2))(?:_scene(\d{1,6}))?)");
  const std::string stem = lower_case(entry.file).ends_with(".ome.tif") ? entry.named.back() : "";
  const std::string own =
      stem.empty() && entry.file.find("_scene") != std::string::npos ? entry.file : stem;
  if (std::smatch match; std::regex_match(own, match, kConverted)) {
    entry.file = match[1];
    entry.named.back() = stem_of(entry.file);
    entry.converted = entry.shares_file = match[2].matched;
    if (entry.converted) entry.scene_number = std::stoi(match[2]);
    put();
  }
}

bool ImageIndex::has_scene(const Entry& entry, const std::string& scene, bool is_title) {
  const std::string key = column_key(scene);
  if (key.empty() || key == column_key(entry.scene)) return true;
  if (!is_title) return !entry.shares_file || to_number(key) == entry.scene_number;
  // QuPath numbers the scenes of a CZI, whatever they are called.
  const bool by_number = entry.converted || lower_case(entry.file).ends_with(".czi");
  if (by_number && key.starts_with("scene")) return to_number(key.substr(5)) == entry.scene_number;
  // Programs make up a name for a file's only picture.
  return !entry.shares_file && !are_siblings(scene, entry.scene);
}

Meaning ImageIndex::find_file(const Mention& mention, bool scene_is_title) const {
  Parts typed = parts_of(mention.name);
  if (typed.empty()) return {};
  const std::string file = typed.back();
  const Parts folders(typed.begin(), typed.end() - 1);
  typed.back() = stem_of(file);
  const std::string slashed = with_slashes(mention.name);
  const bool in_full = slashed.starts_with('/') || slashed.find(":/") != std::string::npos;

  Meaning meaning;
  std::tuple<bool, std::size_t, bool> best_fit;
  std::vector<std::string> names;
  for (auto [item, end] = by_stem_.equal_range(typed.back()); item != end; ++item) {
    const Entry& entry = entries_[item->second];
    if (!has_scene(entry, mention.scene, scene_is_title)) {
      meaning.contradicted = true;
      meaning.doubt = fmt::format("is a scene that was not placed; {} was", entry.name);
      continue;
    }
    const std::size_t shared = std::min(typed.size(), entry.named.size());
    const std::optional<bool> same =
        folders.empty() ? std::nullopt : leads_to(mention, entry.path, entry.digest);
    const bool by_name = last(typed, shared) == last(entry.named, shared);
    Parts own = entry.folders;
    own.insert(own.end(), entry.named.begin(), entry.named.end() - 1);
    if (!same.value_or(by_name && folders_agree(folders, in_full, own, typed.back()))) {
      meaning.contradicted = true;
      meaning.doubt =
          fmt::format("is not {}, which {}", entry.path.empty() ? entry.name : entry.path.string(),
                      same ? "has other content" : "lies in another folder");
      continue;
    }
    const std::tuple fit(by_name, shared + (typed == entry.named ? 1 : 0), file == entry.file);
    if (fit < best_fit) continue;
    if (fit > best_fit) {
      meaning.images.clear();
      names.clear();
    }
    best_fit = fit;
    if (std::ranges::count(meaning.images, entry.image) > 0) continue;
    meaning.images.push_back(entry.image);
    names.push_back(entry.name);
    meaning.unconfirmed =
        fmt::format("{}{}", fmt::join(same ? Parts() : last(telling(folders), 2), "/"),
                    scene_is_title && !entry.shares_file ? " - " + mention.scene : "");
  }
  if (names.size() > 1) meaning.doubt = fmt::format("could be {} or {}", names[0], names[1]);
  if (names.size() == 1) meaning.doubt.clear();
  meaning.contradicted &= names.empty();
  return meaning;
}

Meaning ImageIndex::find(const Mention& mention) const {
  const std::string& name = mention.name;
  if (const auto found = exact_.find(name); found != exact_.end() && mention.scene.empty()) {
    return {{found->second}};
  }
  Meaning meaning = name.size() > kLongestName ? Meaning() : find_file(mention, false);
  const auto is_open = [&] {
    return meaning.images.empty() && !meaning.contradicted && name.size() <= kLongestName;
  };
  // QuPath and Bio-Formats call a picture within a file "name.tif - scene".
  for (std::size_t at = 0; is_open() && (at = name.find(" - ", at)) != std::string::npos; ++at) {
    meaning = find_file({name.substr(0, at), name.substr(at + 3), mention.folder}, true);
  }
  // Fiji's Split Channels makes "C2-name.tif", and its Z Project "MAX_name.tif".
  static const std::regex kDerived(R"(^(C\d-|MAX_|AVG_|SUM_|MIN_))");
  if (std::smatch match; is_open() && std::regex_search(name, match, kDerived)) {
    return find({match.suffix(), mention.scene, mention.folder});
  }
  if (is_open()) meaning.doubt = "is the name of no image";
  return meaning;
}

Meaning ImageIndex::find_in_name_of(const fs::path& table) const {
  const Parts words = words_of(folded(table.stem().string()));
  Parts around =
      last(telling(parts_of(fs::absolute(table).lexically_normal().parent_path().string())), 1);
  around.insert(around.end(), words.begin(), words.end());
  Meaning meaning{.doubt = "holds the name of no image"};
  std::size_t longest = 0;
  for (const Entry& entry : entries_) {
    const Parts own = words_of(entry.named.back());
    if (!has_words(words, own)) {
      const bool is_sibling = std::ranges::any_of(
          own, [&](const std::string& word) { return has_sibling(words, {word}); });
      if (longest == 0 && is_sibling) meaning.contradicted = true;
      continue;
    }
    const Parts folders = last(telling(entry.folders), 1);
    const bool in_folder = !folders.empty() && std::ranges::count(around, folders[0]) > 0;
    Parts others = around;
    for (const std::string& word : own) std::erase(others, word);
    if (!in_folder && !names_its_animal(entry.named.back()) && has_sibling(others, folders)) {
      if (longest == 0)
        meaning = {{}, fmt::format("is of another animal than {}", entry.path.string()), true};
      continue;
    }
    const Parts scene = words_of(folded(entry.scene));
    const std::size_t length = 4 * entry.named.back().size() + (in_folder ? 2 : 0) +
                               (entry.shares_file && has_words(words, scene) ? 1 : 0);
    if (length > longest) meaning = {};
    longest = std::max(longest, length);
    if (length < longest || std::ranges::count(meaning.images, entry.image) > 0) continue;
    meaning.images.push_back(entry.image);
    if (meaning.images.size() > 1)
      meaning.doubt = fmt::format("could mean {} or another image", entry.name);
  }
  return meaning;
}

}  // namespace jetmatch
