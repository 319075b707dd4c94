jetmatch_room(placement USES registration study PRIVATE PkgConfig::hwy Eigen3::Eigen fmt::fmt)
