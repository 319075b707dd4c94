jetmatch_room(series USES placement PRIVATE Eigen3::Eigen fmt::fmt)
