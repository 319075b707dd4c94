jetmatch_room(gabor USES image PRIVATE PkgConfig::hwy TBB::tbb fmt::fmt)
