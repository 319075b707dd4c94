#include "jetmatch/ingest/score_pairs.h"

#include <algorithm>
#include <map>

#include "jetmatch/ingest/list_shapes.h"
#include "jetmatch/shapes/score_matrix.h"
#include "jetmatch/shapes/shape_match.h"

namespace jetmatch {
namespace {

// Images read between two rounds of matching: enough to keep a workstation's threads busy.
constexpr std::size_t kBatch = 32;
constexpr std::size_t kMostBytesHeld = std::size_t{512} << 20;

std::size_t bytes_of(const JetField& field) {
  const std::size_t phases = field.has_phases() ? 2 * field.bank().size() : 0;
  return sizeof(float) * field.columns() * field.rows() * (field.jet_size() + phases);
}

class PairScorer {
 public:
  PairScorer(std::span<const ImageSource> images, const ShapeEncoder& encoder, Run& run)
      : images_(images), encoder_(encoder), run_(run), partners_(images.size()) {}

  void want(ImagePair pair) {
    if (pair.a == pair.b) return;
    partners_[pair.a][pair.b];
    partners_[pair.b][pair.a];
  }

  // Describes the images from `first` up to `end`, and scores the pairs that they complete.
  void advance(std::size_t first, std::size_t end, std::vector<std::string>& failures) {
    for (std::size_t i = first; i < end; ++i) held_[i];
    const auto described = try_each(images_.subspan(first, end - first), "", run_, failures,
                                    [&](std::size_t i) { read(first + i); });
    for (std::size_t i = first; i < end; ++i) {
      if (described[i - first] == 0) {
        held_.erase(i);
      } else {
        warn_if_blank(held_[i].description.graph, images_[i].name, run_);
        notes[i] = held_[i].note;
      }
    }
    std::vector<std::size_t> waiting;
    for (const auto& [i, held] : held_) waiting.push_back(i);
    run_.for_each(waiting.size(), [&](std::size_t i) { match_to(waiting[i], first, end); });
    release(end);
  }

  [[nodiscard]] std::optional<double> score(ImagePair pair) const {
    if (!notes.contains(pair.a) || !notes.contains(pair.b)) return std::nullopt;
    if (pair.a == pair.b) return perfect_score(encoder_.model());
    return (partners_[pair.a].at(pair.b) + partners_[pair.b].at(pair.a)) / 2;
  }

  // Of the images that could be read.
  std::map<std::size_t, DescribedImage> notes;

 private:
  struct Held {
    ImageSource source;
    DescribedImage note;
    Description description;
  };

  void read(std::size_t i) {
    Held& held = held_.at(i);
    if (std::filesystem::is_directory(images_[i].path)) {
      throw std::runtime_error("it is a folder, and a trial takes two images.");
    }
    held.source = only_image({images_[i]}, "each side of a trial");
    const ShapeImage image = read_shape(held.source, encoder_.model());
    held.note = image.note;
    held.description = describe_shape(image, encoder_);
  }

  // Matches to one image those of its partners that were not both read before `first`.
  void match_to(std::size_t probe, std::size_t first, std::size_t end) {
    const ShapeModel& model = encoder_.model();
    const Held& held = held_.at(probe);
    std::optional<Description> again;
    auto& partners = partners_[probe];
    for (auto it = partners.lower_bound(probe < first ? first : 0);
         it != partners.end() && it->first < end; ++it) {
      run_.throw_if_cancelled();
      if (!held_.contains(it->first)) continue;
      const Graph& stored = held_.at(it->first).description.graph;
      if (!again && held.description.field.columns() == 0 &&
          needs_field(stored, held.description.graph, model)) {
        again = describe_shape(read_shape(held.source, model), encoder_);
      }
      it->second = match_shape(stored, again ? *again : held.description, model).score;
    }
  }

  void release(std::size_t end) {
    std::erase_if(held_, [&](const auto& entry) {
      return partners_[entry.first].lower_bound(end) == partners_[entry.first].end();
    });
    std::size_t bytes = 0;
    for (auto& [i, held] : held_) {
      bytes += bytes_of(held.description.field);
      if (bytes > kMostBytesHeld) held.description.field = {};
    }
  }

  std::span<const ImageSource> images_;
  const ShapeEncoder& encoder_;
  Run& run_;
  // For each image, the score of each partner's graph in it.
  std::vector<std::map<std::size_t, double>> partners_;
  std::map<std::size_t, Held> held_;
};

}  // namespace

PairScores score_pairs(std::span<const ImageSource> images, std::span<const ImagePair> pairs,
                       const ShapeEncoder& encoder, Run& run, std::vector<std::string>& failures) {
  PairScorer scorer(images, encoder, run);
  for (const ImagePair pair : pairs) scorer.want(pair);
  for (std::size_t first = 0; first < images.size(); first += kBatch) {
    run.progress("comparing", first, images.size());
    scorer.advance(first, std::min(first + kBatch, images.size()), failures);
  }
  run.progress("comparing", images.size(), images.size());
  PairScores result;
  for (const ImagePair pair : pairs) result.scores.push_back(scorer.score(pair));
  for (const auto& [i, note] : scorer.notes) result.described.push_back(note);
  return result;
}

}  // namespace jetmatch
