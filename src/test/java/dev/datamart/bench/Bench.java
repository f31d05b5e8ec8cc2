package dev.datamart.bench;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.Supplier;

/** What the benchmarks share. They check their results, and only print their times. */
final class Bench {
    static final int ROUNDS = 3;

    private Bench() {}

    /** The full size, divided by the system property {@code bench.divisor}. */
    static int size(int full) {
        return full / Integer.getInteger("bench.divisor", 1);
    }

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Runs the two in turns, so that both meet the same machine, and prints the medians. */
    static void compare(String work, Supplier<Double> ours, String baseline, Supplier<Double> theirs) {
        double[][] times = new double[2][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            times[0][round] = ours.get();
            times[1][round] = theirs.get();
        }
        Arrays.stream(times).forEach(Arrays::sort);
        double mine = times[0][ROUNDS / 2];
        double other = times[1][ROUNDS / 2];
        System.out.printf(
                Locale.ROOT,
                "%s: %.3f s (%.3f to %.3f); %s: %.3f s (%.3f to %.3f); baseline time / ours = %.2f%n",
                work,
                mine,
                times[0][0],
                times[0][ROUNDS - 1],
                baseline,
                other,
                times[1][0],
                times[1][ROUNDS - 1],
                other / mine);
    }
}
