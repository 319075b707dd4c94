jetmatch_room(commands USES exporting editor PRIVATE fmt::fmt)
