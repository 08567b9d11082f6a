"""Arrays in, arrays out: bases, mergeable summaries, subsets and roots. A leading axis is a batch of groups."""
