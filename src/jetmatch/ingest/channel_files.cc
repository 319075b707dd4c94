#include "jetmatch/ingest/channel_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <set>

#include "jetmatch/ingest/content.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/words.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// More files than a microscope has filters are sections that happen to be called c1, c2 and so on.
constexpr std::size_t kMostChannelFiles = 8;
// The groups with one set of labels that are looked at, on behalf of all.
constexpr std::size_t kSamples = 3;

// Best first.
constexpr std::array kCounterstains{"nissl", "neurotrace", "dapi",   "hoechst", "cresyl", "thionin",
                                    "neun",  "topro",      "to-pro", "draq",    "sytox",  "nucle"};

// Takes the words that name a channel out of `name`, and returns them.
std::string take_channel(std::string& name) {
  static const std::regex kChannel(
      "(^|[^a-z])((?:channel|chan|ch)[ _=-]?\\d{1,2}|[cw]=?\\d{1,2}|dapi|hoechst|nissl|neurotrace|"
      "neun|e?[gycrb]fp|fitc|tritc|cy[2357](?:\\.5)?|(?:af|alexa)[ _-]?\\d{3}|mcherry|tdtomato|"
      "tdtom|tdt|dsred|texas ?red|txred|c-?fos|gfap|iba1|opal "
      "?\\d{3}|autofluo[a-z]*|red|green|blue|far-?red|"
      "(?:405|488|555|561|568|594|640|647)nm)(?![a-z0-9])",
      std::regex::icase | std::regex::optimize);
  const std::size_t base = name.rfind('/') + 1;
  std::string rest = name.substr(base);
  name.resize(base);
  std::string label;
  for (std::smatch match; std::regex_search(rest, match, kChannel); rest = match.suffix()) {
    label.append(label.empty() ? "" : " ").append(match[2]);
    name.append(match.prefix()).append(match[1]);
  }
  name += rest;
  return label;
}

// A name as a channel's label, and what is left without it.
struct Proposal {
  std::string label;
  std::string shared;
  // Whether the label is known to name channels.
  bool known = false;
};

// Any word may be a marker's name, if the rest still numbers the section.
std::vector<Proposal> by_any_word(const std::string& name) {
  static const std::regex kWord("(^|[^A-Za-z0-9])([A-Za-z]{2}[A-Za-z0-9]*)");
  const std::size_t base = name.rfind('/') + 1;
  const std::string stem = stem_of(name);
  std::vector<Proposal> proposals;
  for (std::sregex_iterator word(stem.begin(), stem.end(), kWord), end; word != end; ++word) {
    std::string shared = name;
    shared.erase(base + word->position(2), word->length(2));
    if (has_digit(stem_of(shared))) proposals.push_back({word->str(2), shared});
  }
  return proposals;
}

// C3 is a well where there is a B3 or a D3.
bool is_well(const std::string& name, const std::string& label,
             const std::set<std::string>& names) {
  if (lower_case(without_digits(label)) != "c") return false;
  std::string other = name;
  const std::size_t at = name.rfind(label);
  return std::ranges::any_of(std::array{-2, -1, 1}, [&](int step) {
    other[at] = static_cast<char>(label[0] + step);
    return names.contains(other);
  });
}

std::vector<Proposal> propose(std::span<const Picture> pictures) {
  std::set<std::string> names;
  for (const Picture& picture : pictures) names.insert(picture.source.name);
  std::vector<std::vector<Proposal>> options;
  // For each remainder, the kinds of word that were taken out of it. sec1 and sec2 are one kind.
  std::map<std::string, std::set<std::string>> kinds;
  for (const Picture& picture : pictures) {
    const std::string& name = picture.source.name;
    std::string shared = name;
    const std::string label = take_channel(shared);
    const bool known = !label.empty() && !is_well(name, label, names);
    options.push_back(known ? std::vector<Proposal>{{label, shared, true}} : by_any_word(name));
    for (const Proposal& option : options.back())
      kinds[option.shared].insert(without_digits(option.label));
  }
  std::vector<Proposal> chosen;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    Proposal& best = chosen.emplace_back(Proposal{"", pictures[i].source.name});
    for (const Proposal& option : options[i]) {
      if (option.known || kinds[option.shared].size() > 1) best = option;
    }
  }
  return chosen;
}

bool could_be_channels(const Scan& scan) {
  std::set<std::string> labels;
  std::set<std::pair<int, int>> sizes;
  for (std::size_t i = 0; i < scan.files.size(); ++i) {
    if (scan.labels[i].empty() || !labels.insert(lower_case(scan.labels[i])).second) return false;
    const Picture& file = scan.files[i];
    if (file.failure.empty()) sizes.emplace(file.info.size.width, file.info.size.height);
  }
  return labels.size() > 1 && labels.size() <= kMostChannelFiles && sizes.size() == 1;
}

// A known label needs only not to be contradicted. Any other word needs the pictures to agree.
bool content_agrees(std::span<Scan* const> groups, bool known, Run& run) {
  std::vector<ChannelVotes> votes(std::min(kSamples, groups.size()));
  run.for_each("Comparing channels", votes.size(), [&](std::size_t i) {
    std::vector<ImageSource> sources;
    for (const Picture& file : groups[(2 * i + 1) * groups.size() / (2 * votes.size())]->files) {
      if (file.failure.empty()) sources.push_back(file.source);
    }
    // A file that cannot be read is reported when its turn comes.
    static_cast<void>(failure_of([&] { votes[i] = vote_on_channels(sources); }));
  });
  int lead = 0;
  for (const ChannelVotes& vote : votes) lead += vote.together - vote.apart;
  return known ? lead >= 0 : lead > 0;
}

std::optional<int> number_in(const std::string& label) {
  static const std::regex kNumbered("(?:channel|chan|ch|c|w)[ _=-]?(\\d+)", std::regex::icase);
  std::smatch match;
  return std::regex_match(label, match, kNumbered) ? to_number(match[1]) : std::nullopt;
}

}  // namespace

Scans group_channel_files(std::span<const Picture> pictures, Run& run) {
  const std::vector<Proposal> proposals = propose(pictures);
  std::vector<Scan> groups;
  std::map<std::string, std::size_t> index_of;
  std::set<std::string> known;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const auto [found, is_new] = index_of.try_emplace(proposals[i].shared, groups.size());
    if (is_new) groups.push_back({.name = proposals[i].shared});
    groups[found->second].files.push_back(pictures[i]);
    groups[found->second].labels.push_back(proposals[i].label);
    if (proposals[i].known) known.insert(proposals[i].label);
  }
  std::map<std::vector<std::string>, std::vector<Scan*>> by_labels;
  for (Scan& group : groups) {
    if (could_be_channels(group)) by_labels[group.labels].push_back(&group);
  }

  Scans result;
  std::vector<std::string> joined;
  std::size_t files = 0;
  for (const auto& [labels, alike] : by_labels) {
    const bool any_known =
        std::ranges::any_of(labels, [&](const auto& l) { return known.contains(l); });
    if (content_agrees(alike, any_known, run)) {
      for (Scan* group : alike) group->in_files = true;
      joined.insert(joined.end(), labels.begin(), labels.end());
      files += labels.size() * alike.size();
    } else if (any_known) {
      result.notes.push_back(
          fmt::format("Files named {} show different sections, and are not channels.",
                      fmt::join(labels, ", ")));
    }
  }
  joined = sorted_labels(joined);
  if (files > 0) {
    result.notes.push_back(
        fmt::format("By their names and content, {} files are separate channels: {}.", files,
                    fmt::join(joined, ", ")));
  }
  for (Scan& group : groups) {
    if (group.files.size() == 1) group.in_files = std::ranges::count(joined, group.labels[0]) > 0;
    if (group.in_files) {
      result.scans.push_back(std::move(group));
      continue;
    }
    for (std::size_t i = 0; i < group.files.size(); ++i) {
      result.scans.push_back({{group.files[i]}, {group.labels[i]}, group.files[i].source.name});
    }
  }
  return result;
}

std::vector<std::string> sorted_labels(std::vector<std::string> labels) {
  std::ranges::sort(labels, natural_less);
  const auto alike = [](const auto& a, const auto& b) { return folded(a) == folded(b); };
  labels.erase(std::unique(labels.begin(), labels.end(), alike), labels.end());
  return labels;
}

std::optional<std::string> label_meant(std::span<const std::string> labels,
                                       const std::string& wanted) {
  const std::optional<int> number = to_number(std::string(trimmed(wanted)));
  const bool numbered =
      std::ranges::all_of(labels, [](const auto& l) { return number_in(l).has_value(); });
  const int from_zero = numbered && !labels.empty() && number_in(labels[0]) == 0 ? 1 : 0;
  for (int i = 0; i < std::ssize(labels); ++i) {
    const int own = numbered ? *number_in(labels[i]) + from_zero : i + 1;
    if (number == own || folded(labels[i]) == folded(trimmed(wanted))) return labels[i];
  }
  return std::nullopt;
}

int counterstain_rank(const std::string& name) {
  const std::string lower = lower_case(name);
  const auto* found = std::ranges::find_if(
      kCounterstains, [&](const char* stain) { return lower.find(stain) != std::string::npos; });
  return static_cast<int>(kCounterstains.end() - found);
}

}  // namespace jetmatch
