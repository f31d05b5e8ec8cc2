package dev.datamart.state.format;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.Column;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Shape;
import dev.datamart.model.ViewQuery;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.Structure;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.Plan;
import dev.datamart.plan.Step;
import java.util.List;
import java.util.function.Function;

/**
 * The digests that are stored, or that users keep in Git. Each text below is part of format 1 and never changes. A new
 * field is appended only where it differs from its default, so that an existing manifest keeps its digests.
 */
public final class Digests {
    private static final int LENGTH = 16;
    private static final int PLAN_ID_LENGTH = 12;

    private Digests() {}

    /** Of the spec that an approval was given for. */
    public static String spec(Entity entity) {
        return Digest.hex(
                list(shape(entity.shape()), list(entity.datasources()), list(entity.retention(), Digests::rule)),
                LENGTH);
    }

    /** Of the structure that a spec asks for on one node. */
    public static String layout(Shape shape, Structure asked) {
        String structure = "Structure[tables=%s, views=%s, grants=%s]"
                .formatted(
                        list(asked.tables(), Digests::table),
                        list(asked.views(), Digests::view),
                        list(asked.grants(), Digests::grant));
        return Digest.hex(shape(shape) + structure, LENGTH);
    }

    /** One node's share of a plan id. */
    public static String planPart(String datasource, List<Step> steps, Structure observed, String lastApprovedPlan) {
        return list(
                datasource,
                list(steps, Step::statement),
                list(observed.tables(), Digests::table),
                list(observed.views(), Digests::view),
                lastApprovedPlan);
    }

    /** Takes each node's {@link #planPart}. */
    public static String planId(List<String> parts, List<Plan.Entry> consents) {
        return Digest.hex(
                parts.stream().distinct().sorted().collect(joining("\n")) + list(consents, Digests::entry),
                PLAN_ID_LENGTH);
    }

    public static String emptyPlanId() {
        return Digest.hex("", PLAN_ID_LENGTH);
    }

    /** Of what a materialized view computes. */
    public static String viewDefinition(ViewQuery query, Shape shape) {
        return Digest.hex(list(query.sql(), query.sourceDatasource(), list(shape.columns(), Digests::column)), LENGTH);
    }

    /** Of all that can change the rows of a view's source other than by a commit. */
    public static String sourceLineage(String storage, List<Long> epochs, Shape shape) {
        return Digest.hex(list(storage, list(epochs, String::valueOf), list(shape.columns(), Digests::column)), LENGTH);
    }

    /** Of the rule that a retention Job was started for. */
    public static String retentionRule(RetentionRule rule) {
        return Digest.hex(rule(rule), LENGTH);
    }

    private static String shape(Shape s) {
        return "Shape[description=%s, columns=%s, primaryKey=%s, distributedBy=%s, indexes=%s]"
                        .formatted(
                                s.description(),
                                list(s.columns(), Digests::column),
                                list(s.primaryKey()),
                                list(s.distributedBy()),
                                list(
                                        s.indexes(),
                                        i -> "Index[name=%s, columns=%s]".formatted(i.name(), list(i.columns()))
                                                + (i.unique() ? " unique" : "")))
                + String.join(", ", s.design().phrases());
    }

    /** A type is spelt as in a manifest. */
    private static String column(Column c) {
        return "Column[name=%s, type=%s, nullable=%s, defaultValue=%s, description=%s, renamedFrom=%s]"
                        .formatted(
                                c.name(),
                                c.type(),
                                c.nullable(),
                                c.defaultValue(),
                                c.description(),
                                c.renamedFrom().isEmpty() ? null : String.join(" ", c.renamedFrom()))
                + c.nativeTypes().entrySet().stream()
                        .map(type -> " " + type.getKey().key() + "=" + type.getValue())
                        .collect(joining())
                + (c.rules().isEmpty() ? "" : " rules=" + c.rules().fingerprint())
                + (c.defaultFunction() == null
                        ? ""
                        : " defaultFunction=" + c.defaultFunction().name());
    }

    /** Durations and times are in ISO-8601. */
    private static String rule(RetentionRule r) {
        return ("RetentionRule[datasource=%s, coolAfter=%s, coolTo=%s, deleteAfter=%s, schedule=%s, batchSize=%s,"
                        + " legacyClosedBefore=%s]")
                .formatted(
                        r.datasource(),
                        r.coolAfter(),
                        r.coolTo(),
                        r.deleteAfter(),
                        r.schedule(),
                        r.batchSize(),
                        r.legacyClosedBefore());
    }

    private static String table(PhysicalTable t) {
        return ("PhysicalTable[name=%s, columns=%s, key=PhysicalKey[name=%s, columns=%s], indexes=%s, distributedBy=%s,"
                        + " storage=%s, comment=%s]")
                .formatted(
                        t.name(),
                        list(t.columns(), Digests::physicalColumn),
                        t.key().name(),
                        list(t.key().columns()),
                        list(t.indexes(), Digests::index),
                        list(t.distributedBy()),
                        t.storage(),
                        t.comment());
    }

    /** Format 1 saw no nullability within ClickHouse's LowCardinality. */
    private static String physicalColumn(PhysicalColumn c) {
        String type = c.nullable()
                ? c.type().replaceFirst("^LowCardinality(\\(.*\\))$", "LowCardinality(Nullable$1)")
                : c.type();
        return "PhysicalColumn[name=%s, type=%s, nullable=%s, defaultValue=%s, comment=%s]"
                        .formatted(c.name(), type, c.nullable() && type.equals(c.type()), c.defaultValue(), c.comment())
                + (c.check().isEmpty() ? "" : " check=" + c.check());
    }

    private static String index(PhysicalIndex i) {
        return "PhysicalIndex[name=%s, columns=%s, options=%s, valid=%s]"
                .formatted(i.name(), list(i.columns()), i.options(), i.valid());
    }

    private static String view(PhysicalView v) {
        return "PhysicalView[name=%s, columns=%s, definition=%s]"
                .formatted(v.name(), list(v.columns()), v.definition());
    }

    private static String grant(Grant g) {
        return "Grant[object=%s, role=%s, privilege=%s]".formatted(g.object(), g.role(), g.privilege());
    }

    private static String entry(Plan.Entry e) {
        return "Entry[datasource=%s, step=Step[statement=%s, hazards=%s, mode=%s]]"
                .formatted(
                        e.datasource(),
                        e.step().statement(),
                        list(e.step().hazards(), Digests::hazard),
                        e.step().mode());
    }

    private static String hazard(Hazard h) {
        return "Hazard[kind=%s, table=%s, column=%s]".formatted(h.kind(), h.table(), h.column());
    }

    private static String list(String... items) {
        return list(List.of(items));
    }

    private static String list(List<String> items) {
        return list(items, item -> item);
    }

    private static <T> String list(List<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(joining(", ", "[", "]"));
    }
}
