#include "jetmatch/io/probe_files.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Each has two electrodes to a row. The figures are those of SpikeGLX's ProbeTable.
struct ProbeModel {
  std::array<const char*, 3> keys;
  int sites;
  double tip_um;
  double row_um;
};
constexpr std::array kProbes{ProbeModel{{"neuropixels1", "neuropixels10", "np1"}, 960, 209, 20},
                             ProbeModel{{"neuropixels2", "neuropixels20", "np2"}, 1280, 206, 15}};

// No probe is longer, and none has all its sites nearer to one end. Others are in another unit.
constexpr double kLongestProbeUm = 2e5;
constexpr double kShortestProbeUm = 12;
// The tool fits each end of a track to a quarter of the picks, and to at least four.
constexpr int kPicks = 16;

}  // namespace

std::string track_name(std::string_view cell) {
  if (cell.ends_with(".0") && parse_number(cell)) cell.remove_suffix(2);
  return std::string(cell);
}

std::optional<std::vector<RecordingSite>> sites_of_probe(const std::string& name) {
  for (const ProbeModel& probe : kProbes) {
    if (std::ranges::find(probe.keys, column_key(name)) == probe.keys.end()) continue;
    std::vector<RecordingSite> sites;
    for (int i = 0; i < probe.sites; ++i) {
      const int row = i / 2;
      sites.push_back({std::to_string(i), probe.tip_um + row * probe.row_um});
    }
    return sites;
  }
  return std::nullopt;
}

std::vector<RecordingSite> read_sites(const std::filesystem::path& path) {
  const UserTable table = UserTable::read(
      path, {"from_tip_um", "from_entry_um", "site", "track", "channel", "depth_um", "depth"});
  const auto from_tip = table.find({"from_tip_um"});
  const auto distance = from_tip ? from_tip : table.find({"from_entry_um"});
  if (!distance) {
    throw std::runtime_error(
        fmt::format("{} needs a column that says which end its distances are from: from_tip_um or "
                    "from_entry_um. It has {}.",
                    path.string(), fmt::join(table.columns(), ", ")));
  }
  const auto name = table.find({"site", "channel", "electrode", "unit", "name"});
  const auto track = table.find({"track"});
  std::vector<RecordingSite> sites;
  double farthest = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const double um = table.number(row, *distance).value_or(-1);
    if (um < 0 || um > kLongestProbeUm) {
      throw std::runtime_error(fmt::format("{}: {} must be a distance from 0 to {:.0f} µm.",
                                           table.where(row), table.columns()[*distance],
                                           kLongestProbeUm));
    }
    farthest = std::max(farthest, um);
    sites.push_back({name ? std::string(table.text(row, *name)) : std::to_string(row), um,
                     from_tip.has_value(), track_name(track ? table.text(row, *track) : "")});
  }
  if (sites.empty()) throw std::runtime_error(path.string() + " lists no site.");
  if (farthest > 0 && farthest < kShortestProbeUm) {
    throw std::runtime_error(
        fmt::format("{}: its largest distance is {:g}, which cannot be µm. Convert it.",
                    path.string(), farthest));
  }
  return sites;
}

std::optional<std::string> to_ibl_picks(const Track& track, const Atlas& atlas) {
  if (!atlas.bregma || !atlas.quicknii.target.starts_with("ABA_Mouse_CCFv3")) return std::nullopt;
  nlohmann::json picks = nlohmann::json::array();
  for (int i = kPicks - 1; i >= 0; --i) {
    // Microns to the right of, in front of and above bregma.
    const MicronPoint p = track.line.at(track.length_um * i / (kPicks - 1)) - *atlas.bregma;
    const auto tenths = [](double um) { return std::round(10 * um) / 10; };
    picks.push_back({tenths(p.ml), tenths(-p.ap), tenths(-p.dv)});
  }
  return nlohmann::json{{"xyz_picks", picks}}.dump() + '\n';
}

}  // namespace jetmatch
