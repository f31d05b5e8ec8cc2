package dev.datamart.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.data.Cutoff;
import dev.datamart.model.Column;
import dev.datamart.model.Requests;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.Datum;
import dev.datamart.replica.WholeHistory;
import dev.datamart.retention.RetentionCounts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Declares where the table {@code sales} cools to, and compares its whole history with a model. */
public record ColdHistory(Datasources datasources, Mart mart) {
    /** Under this age, a run {@link #retain later} cools every closed version. */
    public static final Duration SOON = Duration.ofDays(90);

    /** Under this age, that run brings every version back. */
    public static final Duration LATE = Duration.ofDays(900);

    /** Returns the table with one rule, for its first datasource. */
    public static Spec cooling(Spec spec, Duration after, String to) {
        return spec.retention(new RetentionRule(source(spec), after, to, null, "0 * * * *", 2, null));
    }

    /** Runs the rule as it would run in 91 days. */
    public RetentionCounts retain(Spec spec) {
        return mart.retain(spec, Instant.now().plus(SOON).plus(Duration.ofDays(1)), soFar -> true);
    }

    /** Reads a cold table with the fixture's own client. */
    public List<TextVersion> cold(Spec spec, String holder) {
        return datasources.coldVersions(holder, spec, TableNames.cold("sales", source(spec)));
    }

    public List<TextVersion> hot(Spec spec) {
        return datasources.get(source(spec)).versions(spec);
    }

    /** Each version is stored at least once, and the product's own reading gives it exactly once. */
    public void assertWhole(Spec spec, VersionModel model, String... holders) {
        assertThat(Stream.concat(hot(spec).stream(), Stream.of(holders).flatMap(name -> cold(spec, name).stream())))
                .hasSameElementsAs(model.versions());
        WholeHistory history = new WholeHistory(mart.context(spec, Requests.NONE), mart.replica(spec, source(spec)));
        List<TextVersion> read = new ArrayList<>();
        history.read(
                Cutoff.since(Long.MIN_VALUE),
                version -> read.add(new TextVersion(
                        texts(spec.shape(), version.values()), version.from(), version.to(), version.deleted())));
        assertThat(read).containsExactlyInAnyOrderElementsOf(model.versions());
        assertThat(history.keptFrom(0)).isZero();
    }

    /** The closed versions are in this datasource's cold table, each once, and only the current ones are left. */
    public void assertCooled(Spec spec, VersionModel model, String holder) {
        Map<Boolean, List<TextVersion>> current =
                model.versions().stream().collect(Collectors.partitioningBy(TextVersion::isCurrent));
        assertThat(hot(spec)).containsExactlyInAnyOrderElementsOf(current.get(true));
        assertThat(cold(spec, holder)).containsExactlyInAnyOrderElementsOf(current.get(false));
    }

    public List<List<String>> rowsAt(Spec spec, long cn) {
        List<List<String>> rows = new ArrayList<>();
        mart.history(spec).rows(spec.shape(), cn, row -> rows.add(texts(spec.shape(), row.values())));
        return rows;
    }

    /** Returns each as {@link VersionModel#changes} does. */
    public List<List<String>> changes(Spec spec, long after, long upTo) {
        List<List<String>> changes = new ArrayList<>();
        mart.history(spec).changes(spec.shape(), after, upTo, change -> {
            List<String> cells = texts(spec.shape(), change.values());
            cells.addAll(List.of(Long.toString(change.cn()), change.kind().label()));
            changes.add(cells);
        });
        return changes;
    }

    private static List<String> texts(Shape shape, List<Datum> row) {
        List<String> texts = new ArrayList<>();
        for (Column column : shape.columns()) {
            Datum value = row.get(texts.size());
            texts.add(value == null ? null : value.text(column.type()));
        }
        return texts;
    }

    private static String source(Spec spec) {
        return spec.entity().datasources().get(0);
    }
}
