#include "jetmatch/editor/desk.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/ingest/previews.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/results/brain_folder.h"
#include "jetmatch/results/earlier_results.h"
#include "jetmatch/results/hand_edits.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostWindows = 64;

// They are copied, since the files are replaced while people look.
void take_previews(const fs::path& folder, PlacementFile& brain) {
  const auto previews = std::make_shared<Previews>();
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    const Section& section = brain.sections[i];
    const auto take = [&](Preview::Of kind, const std::string& name) {
      std::error_code ignored;
      if (!fs::is_regular_file(fs::symlink_status(folder / name, ignored))) return;
      std::string bytes = read_file(folder / name);
      if (!failure_of([&] { static_cast<void>(size_of_jpeg(bytes)); }))
        previews->add(section, kind, std::move(bytes));
    };
    take(Preview::Of::kSection, brain.exports[i].picture);
    if (section.part == 1) take(Preview::Of::kSlide, brain.exports[i].slide_picture);
  }
  brain.preview = std::bind_front(&Previews::get, previews);
}

void take_arrays(const Brain& in_memory, Brain& brain) {
  for (Section& section : brain.sections) {
    for (const std::size_t i : parts_beside(in_memory, section)) {
      const Section& own = in_memory.sections[i];
      if (own.source.pixels.empty() || !show_same_picture(own, section)) continue;
      section.source = own.source;
      section.channel_files = own.channel_files;
    }
  }
}

// The albums keep their atlas alive.
std::shared_ptr<Albums> albums_of(const Brain& brain, Run& run) {
  const auto both =
      std::make_shared<std::pair<std::shared_ptr<const OpenedAtlas>, std::optional<Albums>>>();
  both->first = brain.atlas;
  return {both, &both->second.emplace(*brain.atlas, brain.options.plane, run)};
}

}  // namespace

Desk::Desk(ReviewOptions options, Run& run) : options_(std::move(options)), run_(run) {
  const fs::path input = fs::absolute(options_.input);
  const bool is_file = fs::is_regular_file(input);
  folder_ = is_file ? input.parent_path() : input;
  const bool is_series = is_file && input.filename() != kPlacementFileName &&
                         input.filename() != kEditsFileName && input.filename() != kReportFileName;
  load(is_series ? input : "");
}

std::string Desk::exports_stamp() const {
  std::string all;
  for (const char* name : {kPlacementFileName, kSeriesFileName, kSectionsFileName})
    all += stamp_of(folder_ / name) + ' ';
  return all;
}

std::string Desk::stamp() const { return exports_stamp() + stamp_of(folder_ / kEditsFileName); }

void Desk::load(const fs::path& series) {
  settled_results(folder_, run_.warner());
  const FolderLock lock(folder_);
  // VisuAlign takes no lock, so a file that it saves from now on must still look new.
  const std::string exported = exports_stamp();
  if (!fs::exists(folder_ / kPlacementFileName)) {
    throw std::runtime_error(
        fmt::format("{} has no {}. Give the folder that `jetmatch place` wrote.",
                    options_.input.string(), kPlacementFileName));
  }
  State next{read_placement_file(folder_ / kPlacementFileName)};
  PlacementFile& brain = next.brain;
  if (brain.sections.empty()) throw std::runtime_error(folder_.string() + " has no sections.");
  const std::shared_ptr<const State> last = state();
  const bool same_atlas = last && last->brain.atlas_hash == brain.atlas_hash &&
                          last->brain.options.plane == brain.options.plane;
  brain.atlas = same_atlas ? last->brain.atlas : open_atlas_of(brain, options_.atlas, run_);
  next.albums = same_atlas ? last->albums : albums_of(brain, run_);
  take_previews(folder_, brain);
  if (options_.brain) take_arrays(*options_.brain, brain);
  EditsFile edits(folder_);
  const HandEdits taken = take_hand_edits(folder_, edits, {series, !series.empty()}, brain, run_);

  bool has_news = false;
  for (const Edit& edit : taken.from_exports) has_news |= edits.put(edit);
  const bool is_behind = has_news || taken.any || fs::exists(folder_ / kOutOfDateFileName);
  mark_out_of_date(folder_, is_behind);
  if (has_news) edits.write(lock);
  edits_ = std::move(edits);
  stamp_ = exported + stamp_of(folder_ / kEditsFileName);
  show(std::move(next), !is_behind);
}

void Desk::follow_folder() {
  if (stamp() != stamp_) load();
}

void Desk::show(State next, bool is_published) {
  const std::scoped_lock lock(showing_);
  next.revision = state_ ? state_->revision + 1 : 1;
  state_ = std::make_shared<const State>(std::move(next));
  standing_.is_published = is_published;
  standing_.trouble.clear();
  changed_at_ = std::chrono::steady_clock::now();
}

std::shared_ptr<const Desk::State> Desk::state() const {
  const std::scoped_lock lock(showing_);
  return state_;
}

Desk::Standing Desk::standing() const {
  const std::scoped_lock lock(showing_);
  return standing_;
}

bool Desk::save(State next, const Edit& edit) {
  const FolderLock lock(folder_);
  if (stamp() != stamp_) return false;
  // If writing fails, what is in memory is no longer what is on disk.
  stamp_.clear();
  edits_->put(edit);
  mark_out_of_date(folder_, true);
  edits_->write(lock);
  stamp_ = stamp();
  show(std::move(next), false);
  return true;
}

void Desk::change(const std::string& window, const Finder& find,
                  const std::function<void(Workbench&)>& act) {
  const std::scoped_lock changing(changing_);
  while (true) {
    follow_folder();
    State next = *state();
    PlacementFile& brain = next.brain;
    const std::size_t index = find(brain);
    const Section section = brain.sections[index];
    const Edit before = edit_of(brain, section);
    const auto placer = [&] {
      return Placer{next.views(), next.albums->album(brain.options.plane, brain.options.partial),
                    run_};
    };
    Workbench bench(brain, index, placer, scans_);
    run_.with_threads([&] { act(bench); });
    const std::int64_t time = time_after(before.time());
    for (const std::size_t i : parts_beside(brain, section)) brain.sections[i].edited_at = time;
    Edit after = edit_of(brain, section);
    // The first release kept no fingerprint, and an edit must know its picture.
    for (Section& part : after.sections) {
      if (part.scan.digest.empty()) part.scan.digest = digest_of_scan(section.source.path);
    }
    if (!save(std::move(next), after)) continue;
    const std::scoped_lock lock(showing_);
    if (!histories_.contains(window) && histories_.size() == kMostWindows)
      histories_.erase(histories_.begin());
    return histories_[window].record(before, time);
  }
}

Section Desk::step(const std::string& window, Direction direction) {
  const std::scoped_lock changing(changing_);
  while (true) {
    follow_folder();
    if (!can_step(window, direction)) {
      throw std::invalid_argument(direction == Direction::kBack ? "there is nothing to undo"
                                                                : "there is nothing to redo");
    }
    State next = *state();
    History& history = histories_.at(window);
    auto [edit, expected] = *history.next(direction);
    const Edit present = edit_of(next.brain, edit.sections[0]);
    if (present.sections.empty() || present.time() != expected) {
      const std::scoped_lock lock(showing_);
      history.drop(direction);
      throw Conflict(edit.sections[0].source.name +
                     " has been changed elsewhere since, and stays so");
    }
    const std::int64_t time = time_after(expected);
    for (Section& part : edit.sections) part.edited_at = time;
    take_edits({&edit, 1}, next.brain);
    if (!save(std::move(next), edit)) continue;
    const std::scoped_lock lock(showing_);
    history.advance(direction, present, time);
    const auto differs = [&](const Section& part) {
      const Section* now = present.section_with(part.box);
      return now == nullptr || now->nr != part.nr ||
             hash_of_statements(*now) != hash_of_statements(part);
    };
    const auto changed = std::ranges::find_if(edit.sections, differs);
    return changed == edit.sections.end() ? edit.sections[0] : *changed;
  }
}

bool Desk::can_step(const std::string& window, Direction direction) const {
  const std::scoped_lock lock(showing_);
  const auto found = histories_.find(window);
  return found != histories_.end() && found->second.next(direction) != nullptr;
}

void Desk::warm_up() {
  const std::shared_ptr<const State> now = state();
  const PlaceOptions& options = now->brain.options;
  static_cast<void>(failure_of([&] {
    run_.with_threads(
        [&] { static_cast<void>(now->albums->album(options.plane, options.partial)); });
  }));
}

void Desk::publish() {
  std::unique_lock changing(changing_);
  const std::shared_ptr<const State> shown = state();
  const std::string exported = exports_stamp();
  if (stamp() != stamp_) return;
  changing.unlock();
  // One thread, so that the person's next fit has a core.
  Run run;
  run.threads = 1;
  run.on_warning = run_.warner();
  std::optional<StagedBrain> staged;
  run.with_threads([&] { staged.emplace(shown->brain, folder_, run); });

  changing.lock();
  const FolderLock lock(folder_);
  if (stamp() != stamp_ || exports_stamp() != exported) return;
  const std::vector<std::string> retired = staged->commit(lock, run);
  stamp_ = stamp();
  const bool is_current = state()->revision == shown->revision;
  mark_out_of_date(folder_, !is_current);
  const std::scoped_lock showing(showing_);
  standing_.is_published = is_current;
  standing_.retired.insert(retired.begin(), retired.end());
  standing_.trouble.clear();
}

void Desk::keep_up(std::chrono::milliseconds quiet) {
  const std::string attempt = stamp() + std::to_string(state()->revision);
  if (attempt == failed_at_ && quiet.count() > 0) return;
  const std::optional<std::string> failure = failure_of([&] {
    {
      const std::scoped_lock changing(changing_);
      follow_folder();
    }
    std::unique_lock showing(showing_);
    if (standing_.is_published || std::chrono::steady_clock::now() - changed_at_ < quiet) return;
    showing.unlock();
    publish();
  });
  if (!failure) return;
  failed_at_ = attempt;
  run_.warn(*failure);
  const std::scoped_lock showing(showing_);
  standing_.trouble = *failure;
}

}  // namespace jetmatch
