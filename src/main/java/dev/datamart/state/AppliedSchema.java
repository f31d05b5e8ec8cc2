package dev.datamart.state;

import dev.datamart.data.Cutoff;
import dev.datamart.model.Column;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Shape;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What was last applied in full on a node.
 *
 * @param layout a digest of the structure that was asked for; a difference while it is unchanged is drift
 * @param datasources those that hold the entity's own tables
 * @param nodes of this datasource. One that is listed and has no state has lost its data, and is not new.
 * @param coldIn the datasources that hold, or once received, its cooled history
 * @param deleteAfter the retention in force on each datasource, to which a person has consented
 * @param coolAfter likewise the cooling, which may then also move versions that are cold already
 * @param loadOrder the names of the shape's columns as a load table has them. Writers may go by position, so a column
 *     keeps its place when the manifest is reordered, and a new one comes last
 * @param othersWrite whether something else moves the rows, so that the versions must be checked before the operator does
 */
public record AppliedSchema(
        Shape shape,
        String layout,
        List<String> datasources,
        List<String> nodes,
        List<String> coldIn,
        List<Expiry> deleteAfter,
        List<Cooling> coolAfter,
        List<String> loadOrder,
        boolean othersWrite) {

    public AppliedSchema(
            Shape shape,
            String layout,
            List<String> datasources,
            List<String> nodes,
            List<String> coldIn,
            List<Expiry> deleteAfter,
            List<Cooling> coolAfter,
            boolean othersWrite) {
        this(shape, layout, datasources, nodes, coldIn, deleteAfter, coolAfter, shape.columnNames(), othersWrite);
    }

    public AppliedSchema {
        datasources = List.copyOf(datasources);
        nodes = List.copyOf(nodes);
        coldIn = List.copyOf(coldIn);
        deleteAfter = List.copyOf(deleteAfter);
        coolAfter = List.copyOf(coolAfter);
        List<String> earlier = loadOrder;
        loadOrder = shape.columns().stream()
                .sorted(Comparator.comparing(column -> column.find(
                                name -> Optional.of(earlier.indexOf(name)).filter(place -> place >= 0))
                        .orElse(earlier.size())))
                .map(Column::name)
                .toList();
    }

    /** Returns this with each column that the earlier schema had, under any name, in its place of the load order. */
    public AppliedSchema after(AppliedSchema earlier) {
        return new AppliedSchema(
                shape, layout, datasources, nodes, coldIn, deleteAfter, coolAfter, earlier.loadOrder, othersWrite);
    }

    /** The same, but not yet in full: the layout matches no digest. */
    public AppliedSchema partly() {
        return new AppliedSchema(shape, "", datasources, nodes, coldIn, deleteAfter, coolAfter, loadOrder, othersWrite);
    }

    public boolean isPartial() {
        return layout.isEmpty();
    }

    /** Like {@link #partly}, since the views follow a swap only with the next plan. */
    public AppliedSchema swapped(Shape arranged) {
        return new AppliedSchema(
                arranged, "", datasources, nodes, coldIn, deleteAfter, coolAfter, loadOrder, othersWrite);
    }

    /** A rule's {@code coolAfter} and {@code coolTo}. */
    public record Cooling(String datasource, long millis, String coolTo) {
        public static Optional<Cooling> of(RetentionRule rule) {
            return Optional.ofNullable(rule.coolAfter())
                    .map(age -> new Cooling(rule.datasource(), age.toMillis(), rule.coolTo()));
        }
    }

    /** A rule's {@code deleteAfter}, and its {@code legacyClosedBefore} in microseconds since 1970. */
    public record Expiry(
            String datasource, long millis, @Nullable Long legacyClosedBefore) {
        public static Optional<Expiry> of(RetentionRule rule) {
            Long legacy = rule.legacyClosedBefore() == null ? null : Cutoff.micros(rule.legacyClosedBefore());
            return Optional.ofNullable(rule.deleteAfter())
                    .map(age -> new Expiry(rule.datasource(), age.toMillis(), legacy));
        }

        /** Whether the other deletes nothing that this would keep. */
        public boolean covers(Expiry other) {
            return datasource.equals(other.datasource)
                    && millis <= other.millis
                    && (other.legacyClosedBefore == null
                            || (legacyClosedBefore != null && legacyClosedBefore <= other.legacyClosedBefore));
        }

        public Cutoff cutoff(Instant now) {
            return Cutoff.olderThan(
                    Duration.ofMillis(millis),
                    legacyClosedBefore == null ? null : Instant.EPOCH.plus(legacyClosedBefore, ChronoUnit.MICROS),
                    now);
        }
    }
}
