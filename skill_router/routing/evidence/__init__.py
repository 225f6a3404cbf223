"""The ranked tier: four kinds of evidence, weighed into one chance for each skill."""
