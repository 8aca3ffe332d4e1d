"""What all tasks share: the timeline, the rules and the columns of a trials table."""
