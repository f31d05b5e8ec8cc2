package dev.datamart.operator;

import dev.datamart.converge.Convergence;
import dev.datamart.converge.Locks;
import dev.datamart.converge.Mandate;

/**
 * What every flow of one operator shares.
 *
 * @param role the same for all replicas of one release, and for no other
 */
record Services(
        Cluster cluster,
        String installation,
        String role,
        Mandate mandate,
        Locks locks,
        Lanes passes,
        Metrics metrics) {
    Convergence convergence() {
        return new Convergence(installation, locks);
    }
}
