#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/shapes/compare.h"
#include "jetmatch/commands/shapes/fields.h"
#include "jetmatch/commands/shapes/identify.h"
#include "jetmatch/commands/shapes/jets.h"
#include "jetmatch/commands/shapes/pairs.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Path = std::filesystem::path;

// Probes whose best match the summary names; the rest are only in the file.
constexpr std::size_t kProbesShown = 10;
constexpr std::size_t kConditionsShown = 20;

template <class Options>
struct WithOutput {
  Options options;
  Path out;
};

// The command's own flags, with those for outputs after its inputs.
template <class Options>
std::vector<Flag> all_flags(Options& options, const std::vector<Flag>& outputs) {
  std::vector<Flag> flags = flags_of(options);
  flags.insert(flags.begin() + 1, outputs.begin(), outputs.end());
  return flags;
}

Command jets_command() {
  const auto state = std::make_shared<WithOutput<JetsOptions>>();
  return {"jets", "Write the Gabor jets of images",
          all_flags(state->options, {{"--out", "FILE", "A .csv or .npy file", &state->out, true}}),
          [state](Run& run) {
            if (lower_case(state->out.extension().string()) == ".csv") state->options.phases = true;
            const JetsResult result = jets(state->options, run);
            save(result, state->out, run);
            return Outcome{
                fmt::format("Wrote {} of {} values to {}.", counted(result.nodes.size(), "jet"),
                            result.settings.model.channels(), state->out.string()),
                result.failures.size()};
          }};
}

Command fields_command() {
  const auto state = std::make_shared<WithOutput<FieldsOptions>>();
  return {
      "fields", "Draw the kernels, an image's activation fields and the extension field",
      all_flags(state->options, {{"--out", "DIR", "Folder for the pictures", &state->out, true}}),
      [state](Run& run) {
        save(fields(state->options, run), state->out, run);
        return Outcome{fmt::format("Wrote the pictures to {}.", state->out.string())};
      }};
}

std::string scored_by(const ShapeModel& model) {
  return fmt::format("by {} ({} is more alike)", to_text(value_of(model.metric)),
                     model.is_distance() ? "smaller" : "larger");
}

Outcome score_trials(const CompareOptions& options, const Path& out, Run& run) {
  const PairsResult result = compare_pairs(options, run);
  save(result, out, run);
  const auto scored = std::ranges::count_if(result.trials.rows, [](const auto& row) {
    return std::holds_alternative<double>(row.back());
  });
  const bool shown = !result.summary.rows.empty() && result.summary.rows.size() <= kConditionsShown;
  return {fmt::format("{}Scored {} of {} {} into {}.", shown ? to_csv(result.summary) : "", scored,
                      counted(result.trials.rows.size(), "trial"), scored_by(result.settings.model),
                      out.string()),
          result.failures.size()};
}

Command compare_command() {
  const auto state = std::make_shared<WithOutput<CompareOptions>>();
  return {"compare", "Score how alike every pair of images is, or each pair of a list",
          all_flags(state->options,
                    {{"--out", "FILE", "The matrix as .csv or .npy, or the scored trials as .csv",
                      &state->out, true}}),
          [state](Run& run) {
            if (!state->options.pairs.empty()) return score_trials(state->options, state->out, run);
            const CompareResult result = compare(state->options, run);
            save(result, state->out, run);
            return Outcome{
                fmt::format("Compared {} {} into {}.", counted(result.names.size(), "image"),
                            scored_by(result.settings.model), state->out.string()),
                result.failures.size()};
          }};
}

// How often a plate that was left out was matched to a neighbour in the album.
std::string adjacency_summary(const IdentifyResult& result) {
  std::set<int> album;
  for (const std::optional<int>& position : result.positions) {
    if (position) album.insert(*position);
  }
  std::size_t tried = 0;
  std::size_t adjacent = 0;
  for (const Identification& one : result.probes) {
    if (album.empty() || !one.left_out || !result.positions[*one.left_out]) continue;
    ++tried;
    if (const std::optional<int> found = result.positions[one.ranking.front().entry]) {
      const auto [low, high] = std::minmax(*found, *result.positions[*one.left_out]);
      if (low == high || *album.upper_bound(low) == high) ++adjacent;
    }
  }
  if (tried == 0) return {};
  return fmt::format("The best match is an adjacent plate for {} of {}.\n", adjacent, tried);
}

std::string identify_summary(const IdentifyResult& result) {
  std::string summary;
  for (const Identification& one : result.probes) {
    if (result.probes.size() > kProbesShown) break;
    const Identification::Ranked& best = one.ranking.front();
    summary += fmt::format("{}: {} ({:.4g})\n", one.probe.name,
                           result.gallery.entries[best.entry].name, best.score);
  }
  return summary + adjacency_summary(result);
}

Command identify_command() {
  struct State : WithOutput<IdentifyOptions> {
    Path gallery;
    Path nodes;
    Path lattices;
  };
  const auto state = std::make_shared<State>();
  return {
      "identify", "Rank a gallery's images by their likeness to each probe",
      all_flags(
          state->options,
          {{"--out", "FILE", "CSV of each probe's best matches", &state->out},
           {"--save-gallery", "FILE", "Save the described gallery, to use as --gallery",
            &state->gallery},
           {"--nodes", "FILE", "CSV of each node's winner and matched position", &state->nodes},
           {"--lattices", "DIR", "Draw each best match's distorted lattice", &state->lattices}}),
      [state](Run& run) {
        const bool has_probes = !state->options.probes.empty();
        if (has_probes ? state->out.empty() : state->gallery.empty()) {
          throw std::invalid_argument("identify needs probes and --out, or --save-gallery.");
        }
        const IdentifyResult result = identify(state->options, run);
        std::string summary = identify_summary(result);
        if (!state->gallery.empty()) {
          save_gallery(result, state->gallery, run);
          summary +=
              fmt::format("Saved {} in {}.\n", counted(result.gallery.entries.size(), "graph"),
                          state->gallery.string());
        }
        if (has_probes) {
          if (!state->nodes.empty()) save_nodes(result, state->nodes, run);
          if (!state->lattices.empty()) save_lattices(result, state->lattices, run);
          save(result, state->out, run);
          summary += fmt::format("Wrote the ranks of {} to {}.\n",
                                 counted(result.probes.size(), "probe"), state->out.string());
        }
        return Outcome{summary, result.failures.size()};
      }};
}

}  // namespace

std::vector<Command> shapes_commands() {
  return {identify_command(), compare_command(), jets_command(), fields_command()};
}

}  // namespace jetmatch
