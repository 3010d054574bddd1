"""Finding paths. One router gives an agent its cheapest path under the prices of all places.

Each job is a choice of prices. In negotiation a place that others claim is dear, and each conflict
makes it dearer for good. In tidying and in large neighbourhood search such a place is forbidden.
"""
