#include "jetmatch/io/mapping_json.h"

#include <nlohmann/json.hpp>
#include <span>
#include <vector>

namespace jetmatch {
namespace {

using Json = nlohmann::json;

Json flattened(std::span<const PixelPoint> points) {
  Json::array_t flat;
  flat.reserve(2 * points.size());
  for (const auto [x, y] : points) {
    flat.emplace_back(x);
    flat.emplace_back(y);
  }
  return flat;
}

std::vector<PixelPoint> points_in(const Json& flat) {
  std::vector<PixelPoint> points;
  for (std::size_t i = 0; i < flat.size(); i += 2) points.push_back({flat.at(i), flat.at(i + 1)});
  return points;
}

Json markers_of(const Mesh& mesh) {
  Json markers = Json::array();
  for (const auto& [plane, image] : mesh.markers())
    markers.push_back(Json::array_t{plane.x, plane.y, image.x, image.y});
  return markers;
}

Mesh mesh_in(const Json& json, cv::Size2d box) {
  std::vector<Marker> markers;
  for (const Json& m : json) markers.push_back({{m.at(0), m.at(1)}, {m.at(2), m.at(3)}});
  return {box.width, box.height, std::move(markers)};
}

Piece piece_in(const Json& json, cv::Size box) {
  const Json& a = json.at("affine");
  const Json& l = json.at("lattice");
  Piece piece{
      {a.at(0), a.at(1), a.at(2), a.at(3), a.at(4), a.at(5)},
      {{{l.at(0), l.at(1)}, {l.at(2), l.at(3)}, l.at(4), l.at(5)}, points_in(json.at("shifts"))},
      mesh_in(json.at("markers"), box),
      contours_in(json.at("mask"))};
  const auto& [lattice, shifts] = piece.bend;
  const bool fits = lattice.columns > 0 && lattice.spacing.x > 0 && lattice.spacing.y > 0 &&
                    std::int64_t{lattice.columns} * lattice.rows == std::ssize(shifts);
  if (std::isnormal(piece.affine.determinant()) && (shifts.empty() || fits)) return piece;
  throw std::invalid_argument("a piece has no area, or shifts that do not fit its lattice");
}

}  // namespace

Json json_of(const Contours& contours) {
  Json json = Json::array();
  for (const auto& contour : contours) json.push_back(flattened(contour));
  return json;
}

Contours contours_in(const Json& json) {
  Contours contours;
  for (const Json& flat : json) contours.push_back(points_in(flat));
  return contours;
}

void put_mapping(Json& section, const Mapping& mapping) {
  if (mapping.is_mesh()) {
    section["markers"] = markers_of(mapping.pieces[0].mesh);
    return;
  }
  for (const auto& [a, bend, mesh, mask] : mapping.pieces) {
    const auto& [first, spacing, columns, rows] = bend.lattice;
    section["pieces"].push_back(
        {{"mask", json_of(mask)},
         {"markers", markers_of(mesh)},
         {"affine", {a.a11, a.a12, a.tx, a.a21, a.a22, a.ty}},
         {"lattice", {first.x, first.y, spacing.x, spacing.y, columns, rows}},
         {"shifts", flattened(bend.shifts)}});
  }
}

Mapping mapping_in(const Json& section, cv::Size box) {
  if (!section.contains("pieces")) return mapping_of({.mesh = mesh_in(section.at("markers"), box)});
  std::vector<Piece> pieces;
  for (const Json& json : section["pieces"]) pieces.push_back(piece_in(json, box));
  if (pieces.empty()) throw std::invalid_argument("a section has no pieces");
  return {std::move(pieces)};
}

}  // namespace jetmatch
