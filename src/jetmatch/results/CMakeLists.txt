jetmatch_room(results USES report PRIVATE fmt::fmt)
