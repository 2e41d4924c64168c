"""What a panel hands to a journal: the study report and each round's bundle of ballots."""
