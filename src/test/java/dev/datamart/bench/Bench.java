package dev.datamart.bench;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One size of the benchmarks. They check their results, and only print their times. */
record Bench(int divisor) {
    static final int ROUNDS = Integer.getInteger("bench.rounds", 3);
    private static final Map<String, Double> AT_A_TENTH = new HashMap<>();

    /** A tenth of the size and then all of it, unless the system property {@code bench.divisor} names one. */
    static Stream<Bench> sizes() {
        int only = Integer.getInteger("bench.divisor", 0);
        return (only == 0 ? Stream.of(10, 1) : Stream.of(only)).map(Bench::new);
    }

    int size(int full) {
        return full / divisor;
    }

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Runs the two in turns, so that both meet the same machine, and prints the medians. */
    void compare(String work, Supplier<Double> ours, String baseline, Supplier<Double> theirs) {
        Times mine = new Times();
        Times other = new Times();
        for (int round = 0; round < ROUNDS; round++) {
            mine.add(ours.get());
            other.add(theirs.get());
        }
        report(work, mine, baseline, other);
    }

    /** Digits in the name of the work are taken for its size. */
    void report(String work, Times mine, String baseline, Times other) {
        String name = work.replaceAll("\\d", "");
        if (divisor == 10) {
            AT_A_TENTH.put(name, mine.median());
        }
        String growth = divisor == 1 && AT_A_TENTH.containsKey(name)
                ? String.format(Locale.ROOT, "; %.1f times the time at a tenth", mine.median() / AT_A_TENTH.get(name))
                : "";
        System.out.printf(
                Locale.ROOT,
                "%s: %s; %s: %s; ours / baseline = %.3f%s%n",
                work,
                mine,
                baseline,
                other,
                mine.median() / other.median(),
                growth);
    }
}
