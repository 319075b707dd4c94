// The settings file and the gallery file, which record a model in the same way.
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>

#include "jetmatch/io/gallery_file.h"
#include "jetmatch/io/shape_settings.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSettingsVersion = 1;
constexpr int kGalleryVersion = 2;
constexpr std::string_view kGalleryMagic = "jetmatch gallery\n";
static_assert(std::endian::native == std::endian::little);

struct NewerGallery : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string key_of(std::string_view flag) {
  std::string key(flag);
  std::ranges::replace(key, '-', '_');
  return key;
}

Json json_of(const ParameterValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json json_of(const ShapeModel& model) {
  Json json = {{"preset", json_of(value_of(model.preset))}};
  for_each_parameter([&](const Parameter& parameter,
                         auto value) { json[key_of(parameter.name)] = json_of(value_of(value)); },
                     model);
  return json;
}

template <class T>
void read_value(const Json& json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    const Words known = words(T{});
    const auto found = std::ranges::find(known, json.get<std::string>());
    if (found == known.end()) throw std::runtime_error("unknown setting " + json.dump());
    value = static_cast<T>(found - known.begin());
  } else {
    json.get_to(value);
  }
}

ShapeModel model_of(const Json& json) {
  ShapeModel model{};
  read_value(json.at("preset"), model.preset);
  for_each_parameter([&](const Parameter& parameter,
                         auto& value) { read_value(json.at(key_of(parameter.name)), value); },
                     model);
  model.check();
  return model;
}

// With the parameters that later versions added, at the values that give what the gallery gave.
Json upgraded_model(const Json& header) {
  Json model = header.at("model");
  if (header.at("version") == 1) {
    model.update({{"pooling", 0},
                  {"balance", 0},
                  {"blank_nodes", "agree"},
                  {"rotation_range", 0},
                  {"scale_range", 0},
                  {"effort", "thorough"}});
  }
  return model;
}

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

// Calls use(bytes) on each stored array of a graph, and returns the checksum of all so far.
template <class AnyGraph, class Use>
XXH64_hash_t for_each_array(AnyGraph& graph, XXH64_hash_t checksum, const Use& use) {
  const auto one = [&](auto& array) {
    const std::span values(array);
    use(values);
    checksum = XXH3_64bits_withSeed(values.data(), values.size_bytes(), checksum);
  };
  one(graph.unit_jets);
  one(graph.lengths);
  one(graph.responses);
  return checksum;
}

Gallery parse_gallery(std::istream& file, std::uintmax_t file_size) {
  std::string line;
  std::getline(file.ignore(kGalleryMagic.size()), line);
  const Json header = Json::parse(line);
  if (const int found = header.at("version"); found > kGalleryVersion) {
    throw NewerGallery(fmt::format(
        "is a version {} gallery, and this jetmatch reads version {}. Update jetmatch, or save the "
        "gallery again from its images.",
        found, kGalleryVersion));
  }
  Gallery gallery{model_of(upgraded_model(header))};
  const ShapeModel& model = gallery.model;
  const std::size_t nodes = static_cast<std::size_t>(model.grid) * model.grid;
  const std::size_t jet_size = unit_jet_size(model.channels());
  const std::size_t kernels = model.needs_phases() ? model.bank().size() : 0;
  const Json& entries = header.at("entries");
  if (entries.empty() ||
      kGalleryMagic.size() + line.size() + 1 +
              entries.size() * nodes * (jet_size + 1 + 2 * kernels) * sizeof(float) !=
          file_size) {
    throw std::runtime_error("its length does not fit its header");
  }

  XXH64_hash_t checksum = 0;
  for (const Json& entry : entries) {
    const cv::Size size(entry.at("width"), entry.at("height"));
    Graph graph{.bank = model.bank(),
                .lattice = model.lattice(model.seen(size)),
                .channels = model.channels(),
                .unit_jets = std::vector<float>(nodes * jet_size),
                .lengths = std::vector<float>(nodes),
                .responses = std::vector<Response>(nodes * kernels),
                .weights = std::vector<float>(nodes, 1)};
    checksum = for_each_array(graph, checksum, [&](auto values) {
      file.read(reinterpret_cast<char*>(values.data()),
                static_cast<std::streamsize>(values.size_bytes()));
    });
    gallery.entries.push_back({entry.at("name"), entry.at("fingerprint"), size, std::move(graph)});
  }
  if (header.at("checksum") != fmt::format("{:016x}", checksum)) {
    throw std::runtime_error("its checksum is wrong");
  }
  return gallery;
}

}  // namespace

std::string to_json(const ShapeSettings& settings) {
  Json json = {{"format", "jetmatch settings"},
               {"version", kSettingsVersion},
               {"jetmatch", version()},
               {"command", settings.command}};
  if (settings.larger_is_more_alike) json["larger_is_more_alike"] = *settings.larger_is_more_alike;
  for (const auto& [name, value] : settings.options) json[name] = json_of(value);
  json["model"] = json_of(settings.model);
  Json& images = json["images"] = Json::array();
  for (const DescribedImage& image : settings.images) {
    images.push_back({{"name", image.name},
                      {"width", image.size.width},
                      {"height", image.size.height},
                      {"resized", image.size != image.described_size},
                      {"described_width", image.described_size.width},
                      {"described_height", image.described_size.height}});
  }
  return dumped(json, 2);
}

bool is_gallery_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(kGalleryMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), kGalleryMagic.size());
  return start == kGalleryMagic;
}

Gallery read_gallery(const std::filesystem::path& path) {
  try {
    std::ifstream file(path, std::ios::binary);
    return parse_gallery(file, std::filesystem::file_size(path));
  } catch (const NewerGallery& error) {
    throw std::runtime_error(fmt::format("{} {}", path.string(), error.what()));
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("{} is a damaged gallery ({}). Save it again with --save-gallery.",
                    path.string(), error.what()));
  }
}

std::string to_bytes(const Gallery& gallery) {
  std::string arrays;
  XXH64_hash_t checksum = 0;
  Json entries = Json::array();
  for (const Gallery::Entry& entry : gallery.entries) {
    entries.push_back({{"name", entry.name},
                       {"fingerprint", entry.fingerprint},
                       {"width", entry.image_size.width},
                       {"height", entry.image_size.height}});
    checksum = for_each_array(entry.graph, checksum, [&](auto values) {
      arrays.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    });
  }
  const Json header = {{"version", kGalleryVersion},
                       {"jetmatch", version()},
                       {"model", json_of(gallery.model)},
                       {"checksum", fmt::format("{:016x}", checksum)},
                       {"entries", entries}};
  return arrays.insert(0, std::string(kGalleryMagic) + dumped(header, -1));
}

}  // namespace jetmatch
