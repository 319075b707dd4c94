#include "jetmatch/counting/measure.h"

#include <fmt/format.h>

#include <opencv2/core.hpp>
#include <set>

#include "jetmatch/base/statistics.h"
#include "jetmatch/counting/failures.h"
#include "jetmatch/counting/stained_image.h"
#include "jetmatch/io/text.h"
#include "jetmatch/measure/reduction.h"

namespace jetmatch {
namespace {

// Signal lies this many spreads of the background beyond it.
constexpr double kThresholdSpreads = 4;
// The spread is taken on so many sections.
constexpr std::size_t kSampledSections = 8;

struct Job {
  const StainedImage* image = nullptr;
  std::size_t section = 0;

  std::string failure;
  double full_scale = 0;
  std::string channel;
  Deposit deposit;
};

void refuse_mixtures(std::span<const Job> jobs, const Survey& survey, const std::string& channel) {
  std::set<double> depths;
  std::map<int, const Job*> firsts;
  for (const Job& job : jobs) {
    if (job.failure.empty()) depths.insert(job.full_scale);
  }
  if (depths.size() > 1) {
    throw std::runtime_error(fmt::format(
        "the images differ in bit depth (full scale {}), so their values cannot be averaged. Save "
        "them alike, or leave out --measure.",
        fmt::join(depths, " and ")));
  }
  for (const Job& job : jobs) {
    if (job.channel.empty() || !parse_number(channel)) continue;
    const Job& first =
        *firsts.try_emplace(survey.placed.sections[job.section].series, &job).first->second;
    if (folded(job.channel) == folded(first.channel)) continue;
    throw std::runtime_error(
        fmt::format("channel {} is {} in {}, but {} in {}. Give --measure the channel's name.",
                    channel, first.channel, first.image->image().source.name, job.channel,
                    job.image->image().source.name));
  }
}

// A dye that was taken apart from another is a density, and higher where it is stained.
bool is_darker(const StainedImage& image, const MeasuredChannel& settings) {
  return settings.bright_field && !image.unmixes(settings.channel);
}

double find_threshold(std::span<const Job> jobs, const Survey& survey,
                      const MeasuredChannel& settings, Run& run) {
  std::vector<double> spreads(std::min(kSampledSections, jobs.size()), -1);
  run.for_each(spreads.size(), [&](std::size_t i) {
    const Job& job = jobs[spread_index(i, spreads.size(), jobs.size())];
    // Measuring it will say what is wrong with it.
    std::ignore = failure_of([&] {
      spreads[i] = background_of(job.image->values(settings.channel).pixels,
                                 survey.map(job.image->image(), job.section),
                                 is_darker(*job.image, settings))
                       .spread;
    });
    job.image->close();
  });
  std::erase(spreads, -1);
  return *parse_number(fmt::format("{:.3g}", kThresholdSpreads * median_of(spreads)));
}

std::vector<Intensity> measure_section(Job& job, const Survey& survey,
                                       const MeasuredChannel& settings, Run& run) {
  const Signal signal = job.image->values(settings.channel);
  const SectionMap map = survey.map(job.image->image(), job.section);
  const bool darker = is_darker(*job.image, settings);
  const double level = background_of(signal.pixels, map, darker).level;
  IntensityMeter meter(2 * survey.placed.atlas->atlas.ontology.size(),
                       {level, settings.threshold, darker});
  const cv::Rect extent = map.extent() & cv::Rect({}, signal.pixels.size());
  const double scale = std::min(1.0, map.pixel_um() / kDepositStepUm);
  const Reduction reduction(extent.size(), {std::max(1, cvRound(extent.width * scale)),
                                            std::max(1, cvRound(extent.height * scale))});
  Image coarse = Image::zeros(reduction.size());
  for (const cv::Rect& tile : signal.pixels.tiles(extent)) {
    run.throw_if_cancelled();
    const Image values = signal.pixels.read(tile);
    meter.add(map, values, Affine2::translation({1.0 * tile.x, 1.0 * tile.y}));
    reduction.add(values, tile.tl() - extent.tl(), coarse, {});
  }
  coarse.setTo(level, ~(cv::abs(coarse) <= FLT_MAX));
  job.deposit =
      deposit_of(Image((coarse - level) * (darker ? -1 : 1)),
                 Affine2::translation({1.0 * extent.x, 1.0 * extent.y}) * reduction.to_full(), map);
  job.full_scale = signal.full_scale;
  job.channel = job.image->image().channel_files.empty() ? signal.channel : "";
  return meter.finish(signal.full_scale);
}

std::vector<InjectionSite> injections_in(std::span<const Job> jobs, const Survey& survey,
                                         int series, double threshold) {
  std::vector<InjectedSection> sections;
  for (const Job& job : jobs) {
    if (job.failure.empty() && survey.placed.sections[job.section].series == series) {
      sections.push_back({[&] { return survey.map(job.image->image(), job.section); },
                          survey.placed.placements[job.section].plane, job.deposit});
    }
  }
  return find_injections(std::move(sections), threshold);
}

}  // namespace

Measurement measure(const Survey& survey, const RegionsOptions& options, std::size_t index,
                    Run& run) {
  const auto given =
      number_for(index, options.measure.size(), options.signal_thresholds, "--signal-threshold");
  std::vector<StainedImage> images = stained_images(survey);
  std::erase_if(images, [&](const StainedImage& each) { return !survey.is_placed(each.image()); });
  std::vector<Job> jobs;
  for (const StainedImage& image : images) {
    for (const std::size_t section : image.image().sections) {
      if (survey.placed.placements[section].placed()) jobs.push_back({&image, section});
    }
  }
  Measurement result{{options.measure[index]}};
  MeasuredChannel& settings = result.settings;
  settings.bright_field = options.detect.bright_field ? *options.detect.bright_field
                                                      : is_bright_field(images, settings.channel);
  settings.threshold = given ? *given : find_threshold(jobs, survey, settings, run);

  result.sections.resize(survey.placed.sections.size());
  run.for_each("Measuring signal", jobs.size(), [&](std::size_t i) {
    Job& job = jobs[i];
    job.failure = failure_of([&] {
                    result.sections[job.section] = measure_section(job, survey, settings, run);
                  }).value_or("");
    job.image->close();
  });
  std::vector<std::string> failures;
  for (const Job& job : jobs) {
    if (!job.failure.empty()) failures.push_back(job.failure);
  }
  result.failed_inputs = report_failures(failures, failures.size() < jobs.size(), run);
  refuse_mixtures(jobs, survey, settings.channel);
  for (int series = 0; series < std::ssize(survey.placed.series); ++series)
    result.injections.push_back(injections_in(jobs, survey, series, settings.threshold));
  return result;
}

}  // namespace jetmatch
