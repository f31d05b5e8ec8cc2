package dev.datamart.soak;

import dev.datamart.testing.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Kills and restarts one server after another, each at least once, in an order that the seed gives. */
final class Faults implements Runnable {
    private static final List<String> VICTIMS =
            List.of("operator", "kube", "adp", "adp-cold", "adqm-0", "adqm-1", "adg-0", "lake");

    /** Between two rounds, for the work that needs every server. */
    private static final Duration CALM = Duration.ofSeconds(20);

    private final Random random;
    private final Duration length;
    private final List<String> killed = new CopyOnWriteArrayList<>();

    Faults(long seed, Duration length) {
        this.random = new Random(seed);
        this.length = length;
    }

    List<String> killed() {
        return killed;
    }

    /** The operator is spared in the second half, or its restart would hide whatever it leaks. */
    @Override
    public void run() {
        Instant start = Instant.now();
        do {
            if (!killed.isEmpty()) {
                LockSupport.parkNanos(CALM.toNanos());
            }
            List<String> round = new ArrayList<>(VICTIMS);
            Collections.shuffle(round, random);
            if (killed.isEmpty()) {
                Collections.swap(round, 0, round.indexOf("operator"));
            }
            for (String victim : round) {
                if (!victim.equals("operator")
                        || killed.isEmpty()
                        || Instant.now().isBefore(start.plus(length.dividedBy(2)))) {
                    strike(victim);
                }
            }
        } while (Instant.now().isBefore(start.plus(length)));
    }

    private void strike(String victim) {
        pause(5000);
        Sandbox.shared().kill(victim);
        killed.add(victim);
        // Most tables do not require these, and go on for many commits without them.
        pause(
                victim.matches("ad(qm|g)-.*")
                        ? Math.toIntExact(length.dividedBy(30).plusSeconds(4).toMillis())
                        : 1500);
        Sandbox.shared().start(victim);
    }

    private void pause(int longestMillis) {
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(longestMillis)).toNanos());
    }
}
