package dev.datamart.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** The seconds that each round took. */
final class Times {
    private final List<Double> rounds = new ArrayList<>();

    void add(double seconds) {
        rounds.add(seconds);
    }

    double median() {
        return rounds.stream().sorted().toList().get(rounds.size() / 2);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "%.3f s (%.3f to %.3f)", median(), Collections.min(rounds), Collections.max(rounds));
    }
}
