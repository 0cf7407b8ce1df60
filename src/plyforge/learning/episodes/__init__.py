"""What the methods that play their own games share.

An `Actor` plays episodes through the one loop in `actor`. A `ReplayActor` also collects `Examples`, whose targets are
usually the lambda-returns of a `Trajectory`. A `ReplayLearner` runs such actors on its workers, keeps their examples in
a `ReplayBuffer`, and fits the model to them.
"""
