# The chart's values for the end-to-end suite. One replica, so that its metrics are the leader's,
# and no lease, which each restart would have to wait out.
replicas: 1
leaderElection: false
sweepInterval: 1s
