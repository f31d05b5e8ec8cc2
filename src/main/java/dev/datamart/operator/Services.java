package dev.datamart.operator;

import dev.datamart.converge.Convergence;
import dev.datamart.converge.Locks;

/** What every flow of one operator shares. */
record Services(Cluster cluster, String installation, Locks locks, Lanes passes, Metrics metrics) {
    Convergence convergence() {
        return new Convergence(installation, locks);
    }
}
