jetmatch_room(stacking USES series PRIVATE fmt::fmt)
