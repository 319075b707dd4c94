#include "jetmatch/placement/compress.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>

#include <Eigen/QR>

namespace jetmatch {
namespace {

// The spectrum falls so fast that more rounds change no placement.
constexpr int kRounds = 2;
constexpr int kRowsInTask = 192;
// The basis is learned from about this many pages for each of its components.
constexpr std::size_t kSamplesPerComponent = 8;

Matrix parallel_product(const Matrix& a, const Matrix& b, Run& run) {
  Matrix out(a.rows, b.cols);
  run.for_each("compressing the album", (a.rows + kRowsInTask - 1) / kRowsInTask,
               [&](std::size_t i) {
                 const int first = static_cast<int>(i) * kRowsInTask;
                 const cv::Range rows(first, std::min(first + kRowsInTask, a.rows));
                 product(a.rowRange(rows), b).copyTo(out.rowRange(rows));
               });
  return out;
}

Matrix orthonormal_columns(const Matrix& matrix) {
  // In single precision, the mean's direction would swamp the weak ones.
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::MatrixXd columns = Rows::Map(matrix[0], matrix.rows, matrix.cols).cast<double>();
  Matrix result(matrix.size());
  Rows::Map(result[0], result.rows, result.cols) =
      (columns.householderQr().householderQ() * Eigen::MatrixXd::Identity(matrix.rows, matrix.cols))
          .cast<float>();
  return result;
}

// Orthonormal columns that span the principal components of the rows of `samples`, the mean
// included, by subspace iteration.
Matrix principal_basis(const Matrix& samples, int count, Run& run) {
  const Matrix transposed = samples.t();
  Matrix mixture(samples.rows, count);
  cv::RNG(1).fill(mixture, cv::RNG::NORMAL, 0, 1);
  Matrix basis = orthonormal_columns(parallel_product(transposed, mixture, run));
  for (int round = 1; round < kRounds; ++round) {
    mixture = orthonormal_columns(parallel_product(samples, basis, run));
    basis = orthonormal_columns(parallel_product(transposed, mixture, run));
  }
  return basis;
}

// Pages from all over the album, drawing few sheets.
Matrix sample_of(const Sheets& sheets, std::size_t pages, std::size_t wanted, Run& run) {
  constexpr int kMostFromSheet = 24;
  const std::size_t count = sheets.first_pages.size();
  const std::size_t each = std::clamp<std::size_t>(pages / count, 1, kMostFromSheet);
  std::vector<Matrix> parts(std::min(count, wanted / each + 1));
  run.for_each("sampling the atlas", parts.size(), [&](std::size_t i) {
    const Matrix sheet = sheets.draw(i * count / parts.size());
    const int rows = std::min(sheet.rows, kMostFromSheet);
    for (int row = 0; row < rows; ++row) parts[i].push_back(sheet.row(row * sheet.rows / rows));
  });
  Matrix samples;
  cv::vconcat(parts, samples);
  return samples;
}

}  // namespace

void compress_into(Album& album, const Sheets& sheets, int components, Run& run) {
  if (album.pages.empty()) throw std::runtime_error("the atlas has too little brain to cut");
  const Matrix basis =
      principal_basis(sample_of(sheets, album.pages.size(), kSamplesPerComponent * components, run),
                      components, run);
  album.basis.assign(basis[0], basis[0] + basis.total());
  album.coordinates.resize(album.pages.size() * components);
  run.for_each("building the album", sheets.first_pages.size(), [&](std::size_t i) {
    const Matrix coordinates = product(sheets.draw(i), basis);
    std::copy_n(coordinates[0], coordinates.total(),
                album.coordinates.begin() + std::ptrdiff_t{sheets.first_pages[i]} * components);
  });
}

}  // namespace jetmatch
