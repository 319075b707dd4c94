#include "jetmatch/io/region_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "jetmatch/base/run.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Names hold commas too, as in "Culmen, lobules IV-V, granular layer".
constexpr std::size_t kMostPartsOfName = 6;
constexpr std::size_t kLongestList = 1 << 20;

std::vector<std::string> parts_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view part = trimmed(text.substr(0, end)); !part.empty())
      parts.emplace_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

class RegionNames {
 public:
  explicit RegionNames(const Ontology& ontology) : ontology_(ontology) {
    for (std::size_t i = 1; i < ontology.size(); ++i) {
      for (const std::string& word :
           {ontology[i].acronym, ontology[i].name, std::to_string(ontology[i].id)})
        regions_[key_of(word)].insert(static_cast<RegionIndex>(i));
    }
  }

  [[nodiscard]] std::vector<RegionIndex> all_in(std::string_view text,
                                                const std::string& where) const {
    const std::vector<std::string> parts = parts_of(text, kSeparators);
    std::vector<RegionIndex> found;
    for (std::span<const std::string> rest = parts; !rest.empty();) {
      std::size_t count = std::min(kMostPartsOfName, rest.size());
      const auto word = [&] { return fmt::format("{}", fmt::join(rest.first(count), ", ")); };
      while (count > 1 && !regions_.contains(key_of(word()))) --count;
      // A number after a word is more likely a mistyped layer than an id.
      const std::vector<std::string> words = parts_of(word(), " ");
      const bool is_list = !regions_.contains(key_of(word())) &&
                           std::ranges::all_of(words, [&](const std::string& each) {
                             return regions_.contains(key_of(each)) && !parse_number(each);
                           });
      for (const std::string& each : is_list ? words : std::vector{word()})
        found.push_back(find(each, where));
      rest = rest.subspan(count);
    }
    return found;
  }

 private:
  static constexpr std::string_view kSeparators = ",;\t|\"";

  static std::string key_of(std::string_view word) {
    return folded(fmt::format("{}", fmt::join(parts_of(word, kSeparators), ",")));
  }

  [[nodiscard]] RegionIndex find(const std::string& word, const std::string& where) const {
    const auto found = regions_.find(key_of(word));
    if (found == regions_.end()) {
      throw std::runtime_error(fmt::format(
          "{}: the atlas has no region \"{}\". Give acronyms, or a table with the header "
          "name,acronym.",
          where, word));
    }
    std::vector<std::string> meanings;
    for (const RegionIndex index : found->second) {
      const Region& region = ontology_[index];
      if (found->second.size() == 1 || region.acronym == word) return index;
      meanings.push_back(fmt::format("{} ({})", region.acronym, region.name));
    }
    throw std::runtime_error(fmt::format("{}: \"{}\" could be {}. Write it as one of those.", where,
                                         word, fmt::join(meanings, " or ")));
  }

  const Ontology& ontology_;
  std::map<std::string, std::set<RegionIndex>> regions_;
};

RegionChoice each_once(const std::vector<RegionIndex>& regions, const Ontology& ontology) {
  RegionChoice choice;
  std::set<RegionIndex> seen;
  for (const RegionIndex region : regions) {
    if (seen.insert(region).second) choice.push_back(chosen(region, ontology));
  }
  return choice;
}

// A table with no column of names has the same for both.
RegionChoice choice_in(const UserTable& table, std::size_t acronyms, std::size_t names,
                       const Ontology& ontology) {
  const RegionNames known(ontology);
  std::vector<RegionIndex> all;
  std::vector<std::pair<std::string, std::vector<RegionIndex>>> merges;
  std::map<std::string, std::size_t> by_name;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::vector<RegionIndex> regions =
        known.all_in(table.text(row, acronyms), table.where(row));
    all.insert(all.end(), regions.begin(), regions.end());
    if (names == acronyms) continue;
    const std::string name(table.text(row, names));
    // A spreadsheet saves merged cells so, and to guess would change what a name holds.
    if (name.empty() || regions.empty())
      throw std::runtime_error(table.where(row) + ": every row needs a name and an acronym.");
    const auto [entry, added] = by_name.try_emplace(label_key(name), merges.size());
    if (added) merges.push_back({name, {}});
    std::ranges::copy(regions, std::back_inserter(merges[entry->second].second));
  }
  if (names == acronyms) return each_once(all, ontology);
  RegionChoice choice;
  for (const auto& [name, members] : merges) choice.push_back(merged(name, members, ontology));
  return choice;
}

RegionChoice choice_in(std::string_view bytes, const std::string& file, const Ontology& ontology) {
  const std::vector<std::string> acronym_headings{
      "acronym", "acronyms", "abbreviation", "region", "regions", "region_id", "id"};
  const std::string text = decoded_text(bytes);
  const std::vector<std::string> words = parts_of(text, ",;\t|\"\r\n");
  const bool has_header = std::ranges::any_of(words, [&](const std::string& word) {
    return std::ranges::count(acronym_headings, column_key(word), column_key) > 0;
  });
  if (has_header || text.find('\0') != std::string::npos) {
    const UserTable table = UserTable::parse(bytes, file, acronym_headings);
    const std::size_t acronyms = *table.find(acronym_headings);
    return choice_in(table, acronyms, table.find({"name", "group", "region"}).value_or(acronyms),
                     ontology);
  }
  const RegionNames known(ontology);
  std::vector<RegionIndex> all;
  for (const std::string& line : parts_of(text, "\r\n")) {
    if (!line.starts_with('#')) std::ranges::copy(known.all_in(line, file), back_inserter(all));
  }
  return each_once(all, ontology);
}

}  // namespace

std::vector<RegionIndex> regions_named(std::string_view text, const Ontology& ontology,
                                       const std::string& where) {
  return RegionNames(ontology).all_in(text, where);
}

RegionChoice read_region_choice(const std::filesystem::path& given, const Ontology& ontology) {
  const std::string name = given.string();
  std::error_code no_file;
  const std::uintmax_t size = std::filesystem::file_size(given, no_file);
  if (!no_file && size > kLongestList)
    throw std::runtime_error(name + " is over 1 MB, which is too long for a list of regions.");
  RegionChoice choice;
  // Where it looks like a file's name, the complaint should be that there is no such file.
  const auto as_list = [&] {
    choice = each_once(regions_named(name, ontology, "--regions is not a file"), ontology);
  };
  if (no_file && !given.has_extension()) {
    as_list();
  } else if (!no_file || failure_of(as_list)) {
    choice = choice_in(read_file(given), name, ontology);
  }
  // A zone holds the index of its region.
  if (choice.empty() || choice.size() >= std::numeric_limits<RegionIndex>::max())
    throw std::runtime_error(fmt::format("{} lists {} regions.", name, choice.size()));
  return choice;
}

}  // namespace jetmatch
