#include "jetmatch/commands/shapes/identify.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/ingest/numbering.h"
#include "jetmatch/io/gallery_file.h"

namespace jetmatch {
namespace {

// The model to match a saved gallery with. Throws if it would describe probes differently.
ShapeModel model_for_saved(const Gallery& gallery, const ModelOptions& options,
                           const std::string& file) {
  // A preset may have changed since the gallery was saved, and naming it again changes nothing.
  const bool other_preset = options.preset && options.preset != gallery.model.preset;
  const ShapeModel model = other_preset ? resolve(options) : changed(gallery.model, options);
  for_each_description_parameter(
      [&](const Parameter& parameter, auto saved, auto wanted) {
        if (saved == wanted) return;
        throw std::invalid_argument(fmt::format(
            "{0} was described with --{1} {2}, but these settings have --{1} {3}. Leave out the "
            "settings to use the gallery's own, or save the gallery again with them.",
            file, parameter.name, to_text(value_of(saved)), to_text(value_of(wanted))));
      },
      gallery.model, model);
  if (model.needs_phases() && !gallery.model.needs_phases()) {
    throw std::invalid_argument(
        fmt::format("{0} holds no phases, which --metric {1} needs. Save the gallery again with "
                    "--metric {1}.",
                    file, to_text(value_of(model.metric))));
  }
  return model;
}

// Fills in the gallery, and returns the model for probes.
ShapeModel open_gallery(const IdentifyOptions& options, IdentifyResult& result, Run& run) {
  const auto saved = std::ranges::find_if(options.gallery, [](const ImageSource& source) {
    return source.pixels.empty() && is_gallery_file(source.path);
  });
  if (saved == options.gallery.end()) {
    const ShapeEncoder encoder(resolve(options.model));
    result.gallery_images = list_in_name_order(options.gallery);
    result.inputs.insert(result.inputs.end(), result.gallery_images.begin(),
                         result.gallery_images.end());
    result.gallery = describe_gallery(result.gallery_images, encoder, run, result.failures);
    return encoder.model();
  }
  if (options.gallery.size() > 1) {
    throw std::invalid_argument(fmt::format(
        "{} is a saved gallery, which cannot be joined with others.", saved->path.string()));
  }
  result.inputs.push_back(*saved);
  result.gallery = read_gallery(saved->path);
  return model_for_saved(result.gallery, options.model, saved->path.string());
}

std::vector<std::optional<int>> positions_of(const Gallery& gallery, Decide rule) {
  std::vector<std::string> names;
  for (const Gallery::Entry& entry : gallery.entries) names.push_back(entry.name);
  Numbering numbering = number_sections(names);
  if (!numbering.usable) numbering.numbers.clear();
  if (rule == Decide::kAverage) {
    const auto unnumbered = std::ranges::find(numbering.numbers, std::optional<int>());
    if (!numbering.usable || unnumbered != numbering.numbers.end()) {
      throw std::invalid_argument(fmt::format(
          "--decide average needs each gallery name to hold its own number, such as plate_15.png; "
          "{} does not. Rename the images, or use --decide sum or vote.",
          names[unnumbered - numbering.numbers.begin()]));
    }
  }
  return numbering.numbers;
}

bool is_same_image(const Gallery::Entry& entry, const ShapeImage& probe) {
  using std::filesystem::path;
  return path(entry.name).filename() == path(probe.note.name).filename() &&
         entry.fingerprint == probe.fingerprint();
}

Identification identify_one(const ImageSource& source, const ShapeImage& image,
                            const ShapeEncoder& encoder, const Classifier& classifier,
                            bool leave_one_out, Run& run) {
  const Description probe = describe_shape(image, encoder);
  warn_if_blank(probe.graph, source.name, run);
  std::vector<std::size_t> entries;
  std::optional<std::size_t> left_out;
  for (std::size_t i = 0; i < classifier.gallery.entries.size(); ++i) {
    if (leave_one_out && is_same_image(classifier.gallery.entries[i], image)) {
      left_out = i;
    } else {
      entries.push_back(i);
    }
  }
  if (entries.empty()) {
    throw std::runtime_error(source.name +
                             " is all of the gallery, so leaving it out leaves nothing.");
  }
  Identification result = classifier.classify(probe, entries, run);
  result.probe = source;
  result.to_input = image.fitted.to_original;
  result.left_out = left_out;
  return result;
}

}  // namespace

IdentifyResult identify(const IdentifyOptions& options, Run& run) {
  if (options.top < 0) {
    throw std::invalid_argument(fmt::format("--top is {}; it must be 0 or more.", options.top));
  }
  const std::vector<ImageSource> probes =
      options.probes.empty() ? options.probes : list_shapes(options.probes).images;
  IdentifyResult result{.inputs = probes};
  const ShapeModel model = open_gallery(options, result, run);
  result.positions = positions_of(result.gallery, options.decide);
  result.settings = {"identify",
                     model,
                     notes_of(result.gallery),
                     {{"decide", value_of(options.decide)},
                      {"leave_one_out", options.leave_one_out ? "yes" : "no"},
                      {"top", options.top},
                      {"gallery_images", static_cast<int>(result.gallery.entries.size())}},
                     options.decide != Decide::kSum || !model.is_distance()};

  const ShapeEncoder encoder(model);
  const Classifier classifier{result.gallery, model, result.positions, options.decide, options.top};
  std::vector<Identification> found(probes.size());
  std::vector<DescribedImage> notes(probes.size());
  const auto identified = try_each(probes, "identifying", run, result.failures, [&](std::size_t i) {
    const ShapeImage image = read_shape(probes[i], model);
    notes[i] = image.note;
    found[i] = identify_one(probes[i], image, encoder, classifier, options.leave_one_out, run);
  });
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (identified[i] == 0) continue;
    result.probes.push_back(std::move(found[i]));
    result.settings.images.push_back(notes[i]);
  }
  if (!probes.empty() && result.probes.empty()) {
    throw std::runtime_error("no probe could be identified: " + result.failures.back());
  }
  if (options.leave_one_out && !probes.empty() &&
      std::ranges::none_of(result.probes,
                           [](const auto& one) { return one.left_out.has_value(); })) {
    run.warn(
        "--leave-one-out left nothing out: no probe has the file name and pixels of a gallery "
        "image.");
  }
  return result;
}

std::vector<Flag> flags_of(IdentifyOptions& options) {
  std::vector<Flag> flags = {
      {"PROBE", "", "Images to identify, or folders of them", &options.probes},
      {"--gallery", "DIR|FILE", "Known images, or a saved gallery", &options.gallery, true},
      {"--decide", "", "Rank by the whole graph, by the nodes' votes, or by their mean position",
       choice_of_words<Decide>(&options.decide)},
      {"--leave-one-out", "", "Never match a probe to itself", &options.leave_one_out},
      {"--top", "N", "Ranks to list for each probe; 0 lists all (default: 10)", &options.top}};
  add_model_flags(flags, options.model, true);
  return flags;
}

}  // namespace jetmatch
