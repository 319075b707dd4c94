#include "jetmatch/counting/tracks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "jetmatch/counting/marked.h"
#include "jetmatch/counting/reports.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Anything shallower was given in millimetres.
constexpr double kLeastDepthUm = 100;
// A brain and its atlas differ in size by less than this factor.
constexpr double kUsualScale = 1.3;

// By the track's name, which is empty for all.
std::map<std::string, double> depths_of(const TracksOptions& options) {
  std::map<std::string, double> depths;
  for (const std::string_view text : options.depths) {
    const std::size_t sign = text.rfind('=');
    const bool named = sign != std::string::npos;
    const double um = parse_number(trimmed(named ? text.substr(sign + 1) : text)).value_or(0);
    if (um < kLeastDepthUm) {
      throw std::invalid_argument(fmt::format(
          "--depth is \"{}\"; give {:g} µm or more, as 3840 or TRACK=3840", text, kLeastDepthUm));
    }
    if (!depths.emplace(trimmed(text.substr(0, named ? sign : 0)), um).second)
      throw std::invalid_argument("--depth is given twice for one track; use TRACK=UM for each");
  }
  return depths;
}

std::vector<RecordingSite> sites_of(const std::string& wanted) {
  if (wanted.empty()) return {};
  if (std::filesystem::is_regular_file(wanted)) return read_sites(wanted);
  if (auto sites = sites_of_probe(wanted)) return *sites;
  throw std::invalid_argument(fmt::format(
      "--sites is \"{}\", which is neither neuropixels-1, neuropixels-2 nor a file", wanted));
}

// The points to use when neither a channel nor a table is given.
std::vector<TrackClick> stored_clicks(const Survey& survey) {
  std::vector<TrackClick> clicks = marked_clicks(survey);
  if (!clicks.empty()) return clicks;
  throw std::invalid_argument(
      "give the dye's --channel or a table of --points, or click the track in jetmatch review");
}

Track& track_named(const std::string& name, std::span<Track> tracks, const char* flag) {
  std::vector<std::string> names;
  for (Track& track : tracks) {
    if (folded(track.name) == folded(name)) return track;
    names.push_back(track.name);
  }
  throw std::invalid_argument(
      fmt::format("{} names the track \"{}\", but the tracks are {}", flag, name, some_of(names)));
}

void set_depths(const std::map<std::string, double>& depths, std::span<Track> tracks) {
  for (const auto& [name, um] : depths) {
    for (Track& track : name.empty() ? tracks : std::span(&track_named(name, tracks, "--depth"), 1))
      track.depth_um = um;
  }
  for (Track& track : tracks) {
    if (std::abs(std::log(track.scale())) < std::log(kUsualScale)) continue;
    track.doubt(fmt::format("it is {:.2f} times as long as its --depth, which is not shrinkage",
                            track.scale()));
  }
}

}  // namespace

TracksResult tracks(const TracksOptions& options, Run& run) {
  if (!options.channel.empty() && !options.points.empty())
    throw std::invalid_argument("give either --channel or --points, not both");
  const std::map<std::string, double> depths = depths_of(options);
  TracksResult result{.options = options, .sites = sites_of(options.sites)};
  const Survey& survey = result.survey = open_survey(options.survey, run);

  TrackFits fits;
  if (!options.channel.empty()) {
    fits = find_tracks(survey, options.channel, run);
  } else {
    fits = fit_tracks(survey, options.points.empty() ? stored_clicks(survey)
                                                     : read_clicks(options.points, survey, run));
    if (fits.tracks.empty() && !fits.failures.empty()) throw std::runtime_error(fits.failures[0]);
  }
  for (const std::string& failure : fits.failures) run.warn(failure);
  result.failed_inputs = survey.failed_inputs + fits.failures.size();
  result.tracks = std::move(fits.tracks);
  if (result.tracks.empty()) return result;

  set_depths(depths, result.tracks);
  for (RecordingSite& site : result.sites) {
    if (!site.track.empty()) site.track = track_named(site.track, result.tracks, "--sites").name;
  }
  for (const Track& track : result.tracks) {
    if (!track.note.empty()) run.warn(fmt::format("track {}: {}.", track.name, track.note));
  }
  return result;
}

std::string summary_of(const TracksResult& result) {
  const Atlas& atlas = result.survey.placed.atlas->atlas;
  std::vector<std::string> lines = result.survey.notes;
  if (result.tracks.empty()) {
    lines.push_back(fmt::format(
        "Found no track in channel {}. If you can see one, click it in jetmatch review.",
        result.options.channel));
  }
  for (const Track& track : result.tracks) {
    const Region& last = atlas.ontology[track.runs.back().region];
    lines.push_back(fmt::format(
        "Track {}: {:.0f} µm long, ending in {}; its points lie {:.0f} µm from the line.",
        track.name, track.length_um, last.id == 0 ? "no region" : last.acronym,
        scatter_about(track.line, track.points)));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

void save(const TracksResult& result, const std::filesystem::path& folder, Run& run) {
  OutputSet output(folder, "tracks");
  for (const std::filesystem::path& input : {result.options.points, {result.options.sites}}) {
    if (std::filesystem::is_regular_file(input)) output.protect(input);
  }
  output.retire_results_of("tracks");
  output.write(kTracksFileName, to_csv(tracks_table(result)));
  output.write("track_regions.csv", to_csv(track_regions_table(result)));
  output.write("track_points.csv", to_csv(track_points_table(result)));
  if (!result.sites.empty()) output.write("track_sites.csv", to_csv(track_sites_table(result)));
  std::set<std::string> stems;
  for (const Track& track : result.tracks) {
    const std::optional<std::string> picks = to_ibl_picks(track, result.survey.placed.atlas->atlas);
    std::string stem = safe_stem(track.name);
    while (!stems.insert(lower_case(stem)).second) stem += '_';
    if (picks) output.write("ibl/" + stem + "_xyz_picks.json", *picks);
  }
  run.with_threads([&] { add_to_report(result, output); });
  output.commit(run.warner());
  result.survey.warn_of_later_edits(run);
}

}  // namespace jetmatch
