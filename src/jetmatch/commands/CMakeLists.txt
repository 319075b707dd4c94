jetmatch_room(commands USES cohort exporting editor PRIVATE fmt::fmt)
