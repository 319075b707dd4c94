jetmatch_room(registration USES gabor PRIVATE Eigen3::Eigen)
