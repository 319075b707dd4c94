jetmatch_room(base PRIVATE found::opencv Eigen3::Eigen TBB::tbb fmt::fmt)
