jetmatch_room(counting USES results PRIVATE fmt::fmt)
