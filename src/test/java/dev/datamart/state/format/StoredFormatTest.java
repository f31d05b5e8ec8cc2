package dev.datamart.state.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.api.status.SyncState;
import dev.datamart.data.Cutoff;
import dev.datamart.error.Problem;
import dev.datamart.model.Design;
import dev.datamart.model.Digest;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Index;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.model.ViewQuery;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.Approval;
import dev.datamart.plan.OwnedObjects;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.CommitInfo;
import dev.datamart.state.Cooled;
import dev.datamart.state.CopyRecord;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Flows;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.Place;
import dev.datamart.state.Replication;
import dev.datamart.state.RowTask;
import dev.datamart.state.TableState;
import dev.datamart.state.Terms;
import dev.datamart.state.ViewWatermark;
import dev.datamart.state.WriteState;
import dev.datamart.support.Resources;
import dev.datamart.testing.Spec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The samples are rows as format 1 stores them. They never change. {@code UpgradeIT} opens all that each release stored. */
class StoredFormatTest {
    private static final Operation OPERATION = new Operation(
            1_800_000_000_000_000L,
            "uid",
            "load-1",
            Operation.Mode.REPLACE,
            "adp",
            List.of("adp", "adg"),
            Operation.Phase.APPLYING,
            Terms.of(3L, List.of()),
            new Operation.Counts(3, 2, 1),
            "",
            CommitInfo.NONE);
    private static final ViewQuery QUERY = new ViewQuery("select 1", "adp", List.of(), Duration.ZERO, null, false);
    private static final Shape SHAPE = Spec.logical("id BIGINT", "price DECIMAL(8,2) required from:cost #text =1.50")
            .indexes("by_price price")
            .described("Sales")
            .shape();
    private static final TableState STATE = new TableState(
            "sales",
            new Owner("installation", new EntityId(EntityKind.LOGICAL_TABLE, "default", "sales")),
            2,
            new OwnedObjects(
                    List.of("sales", "sales_actual"),
                    List.of("sales_actual.by_price"),
                    List.of(new Grant("sales", "bi", "SELECT"))),
            new AppliedSchema(
                    SHAPE,
                    "digest",
                    List.of("adp", "adg"),
                    List.of("pg:5432"),
                    List.of("cold"),
                    List.of(new AppliedSchema.Expiry("adp", 1000, 5L)),
                    List.of(),
                    false),
            true,
            new Approval("plan", "spec", List.of("adp/sales_actual/a/DeletesData"), false),
            List.of("1"),
            new TableState.Progress(7, 6),
            WriteState.NONE.with(OPERATION),
            Flows.NONE,
            Cooled.NONE,
            null,
            "process");

    private static TableStateRow row(int format, String state) {
        return new TableStateRow("sales", format, "installation", "LogicalTable", "default", "sales", 2, 7, 6, state);
    }

    private static String sample(String name) {
        return Resources.text(StoredFormatTest.class, name).strip();
    }

    @Test
    void formatOneOpensWhole() {
        assertThat(row(1, sample("claim-1.json")).toState()).isEqualTo(STATE);
        assertThat(new OperationRow("sales", OPERATION.cn(), 1, "APPLYING", sample("operation-1.json")).toOperation())
                .isEqualTo(OPERATION);
    }

    @Test
    void fillThatAnEarlierFormatLeftBecomesATaskWithADraft() {
        TableState state = new TableStateRow(
                        "sales",
                        2,
                        "installation",
                        "LogicalTable",
                        "default",
                        "sales",
                        2,
                        -1,
                        Long.MAX_VALUE,
                        sample("claim-1.json"))
                .toState();
        assertThat(state.task()).isEqualTo(RowTask.planned(new RowTask.Fill(true, null)));
    }

    @ParameterizedTest
    @CsvSource({"COPYING, PLANNED", "SWAPPING, SWAPPING"})
    void newDesignThatFormatTwoLeftBecomesATask(String swap, RowTask.Phase phase) {
        TableState state = row(
                        2, sample("claim-1.json").replace("\"layout\"", "\"swap\": \"" + swap + "\", \"layout\""))
                .toState();
        assertThat(state.task())
                .isEqualTo(RowTask.planned(new RowTask.Rewrite(SHAPE)).in(phase));
        assertThat(state.changing()).isFalse();
        assertThat(TableStateRow.of(state).toState()).isEqualTo(state);
    }

    @Test
    void everyKindOfTaskReadsBack() {
        RowTask.Runner job = new RowTask.Runner("job", 2, true, new Problem("adp", Reason.LOCK_TIMEOUT, "why"));
        assertThat(List.of(
                        new RowTask.Fill(true, new RowTask.Donor("adp", "lineage", 7, 8, 6)),
                        new RowTask.Removal(
                                "cold", new Cutoff(1, 2), new RowTask.Move("adp", "adb", "cold"), 10, true)))
                .map(work -> STATE.withTask(new RowTask(work, RowTask.Phase.MOVING, 3, 4, job)))
                .allSatisfy(
                        state -> assertThat(TableStateRow.of(state).toState()).isEqualTo(state));
    }

    /** These records have no stored twin, so a renamed component would lose what earlier releases wrote. */
    @Test
    void recordsThatAreStoredAsTheyAreKeepTheirKeys() {
        String stored = """
        [{"objects":["t"],"indexes":["t.i"],"grants":[{"object":"t","role":"r","privilege":"p"}]},\
        {"datasource":"d","millis":1,"legacyClosedBefore":2},\
        {"planId":"p","spec":"s","risks":["r"],"finished":true},\
        {"table":"t","cn":1,"lineage":"l","lastErased":2},\
        {"source":"s","cn":1,"historyFrom":2},\
        {"name":"i","columns":["c"],"unique":true},\
        {"partitioning":{"column":"c","every":"MONTH"},"orderBy":["c"],"codecs":{"c":"LZ4"},\
        "storage":{"columnar":true,"compression":"zstd","level":1}},\
        {"loaded":1,"upserted":2,"deleted":3},\
        {"found":1,"missed":[{"place":{"datasource":"d","schema":"s","table":"t"},"why":"w"}]},\
        {"drafted":true,"donor":{"datasource":"d","lineage":"l","lastCn":1,"upTo":2,"historyFrom":3}},\
        {"coldTable":"c","cutoff":{"from":1,"before":2},"move":{"from":"f","to":"t","coldTable":"c"},"batchSize":3,"purge":true},\
        {"datasource":"d","millis":1,"coolTo":"c"},\
        {"sent":{"keptFrom":1,"places":{"d":2},"goneBefore":3,"moves":4},"held":{"c":{"from":5,"before":6}}},\
        {"job":"j","attempt":1,"started":true,"failure":{"datasource":"d","reason":"APPLYING","message":"m","field":""}}]""";

        assertThat(StoredJson.write(List.of(
                        new OwnedObjects(List.of("t"), List.of("t.i"), List.of(new Grant("t", "r", "p"))),
                        new AppliedSchema.Expiry("d", 1, 2L),
                        new Approval("p", "s", List.of("r"), true),
                        new ViewWatermark.Source("t", 1, "l", 2),
                        new CopyRecord("s", 1, 2),
                        new Index("i", List.of("c"), true),
                        new Design(
                                new Partitioning("c", Partitioning.Period.MONTH),
                                List.of("c"),
                                Map.of("c", "LZ4"),
                                new Design.Storage(true, "zstd", 1)),
                        new Operation.Counts(1, 2, 3),
                        new ErasureResult(1, List.of(new ErasureResult.Missed(new Place("d", "s", "t"), "w"))),
                        new RowTask.Fill(true, new RowTask.Donor("d", "l", 1, 2, 3)),
                        new RowTask.Removal("c", new Cutoff(1, 2), new RowTask.Move("f", "t", "c"), 3, true),
                        new AppliedSchema.Cooling("d", 1, "c"),
                        new Cooled(new Cooled.Sent(1, Map.of("d", 2L), 3, 4), Map.of("c", new Cutoff(5, 6))),
                        new RowTask.Runner("j", 1, true, new Problem("d", Reason.APPLYING, "m")))))
                .isEqualTo(stored);
    }

    @Test
    void whatIsWrittenReadsBack() {
        assertThat(TableStateRow.of(STATE).toState()).isEqualTo(STATE);
        TableState cooled =
                STATE.with(STATE.cooled().receiving("sales_history_adg", 5)).cooling("lake", 12);
        assertThat(TableStateRow.of(cooled).toState()).isEqualTo(cooled);
    }

    @Test
    void laterFormatAndDamageAreRefusedByName() {
        assertThatThrownBy(() ->
                        row(TableStateRow.FORMAT + 1, sample("claim-1.json")).toState())
                .hasMessageContaining("upgrade the operator");
        assertThatThrownBy(() -> row(1, "{").toState()).hasMessageContaining("damaged");
    }

    @Test
    void lockKeysAndShortenedNamesStayAsReleased() {
        assertThat(Digest.hex("abc", 16)).isEqualTo("ba7816bf8f01cfea");
        assertThat(Digest.shorten("x".repeat(70), 63)).hasSize(63).endsWith("_" + Digest.hex("x".repeat(70), 8));
    }

    @Test
    void viewOfFormatOneOpensWhole() {
        TableState view = row(1, sample("view-1.json")).toState();
        assertThat(view.writes())
                .isEqualTo(new WriteState(
                        List.of(),
                        9,
                        0,
                        List.of(),
                        0,
                        new ViewWatermark("d", 9, List.of(new ViewWatermark.Source("sales", 8, "l", 0)), false, 9),
                        null,
                        Replication.NONE));
    }

    @Test
    void constantsThatAreStoredByNameKeepTheirNames() {
        assertThat(LogicalType.Kind.values())
                .extracting(Enum::name)
                .contains(
                        "BOOLEAN INT32 BIGINT FLOAT DOUBLE VARCHAR UUID DATE TIME TIMESTAMP TIMESTAMPTZ DECIMAL JSON BYTES"
                                .split(" "));
        assertThat(Operation.Mode.values()).extracting(Enum::name).contains("MERGE", "CHANGES", "REPLACE");
        assertThat(Operation.Phase.values())
                .extracting(Enum::name)
                .contains("OPEN", "COMMITTING", "APPLYING", "COMMITTED", "ABORTED", "FAILED");
    }

    /** The values are those that format 1's own build computed. */
    @Test
    void formerDigestsOfAViewAreRecognized() {
        assertThat(FormerDigests.viewDefinition(QUERY, SHAPE)).isEqualTo("87ad647d5c1144e5");
        assertThat(FormerDigests.sourceLineage("16384", List.of(1L, 2L), SHAPE)).isEqualTo("84d8aa7481505a8f");
        assertThat(SyncState.digest("select 1", "adp")).isEqualTo("b9feb408202a");
    }

    /** If one of these changes, an upgrade takes drift for an edit, or a view for another. */
    @Test
    void storedDigestsStayTheSame() {
        Structure asked = new Structure(List.of(), List.of(), List.of(new Grant("sales", "bi", "SELECT")));

        assertThat(List.of(
                        Digests.layout(SHAPE, asked),
                        Digests.viewDefinition(QUERY, SHAPE),
                        Digests.sourceLineage("16384", List.of(1L, 2L), SHAPE, 0)))
                .containsExactly("767ae8764c5a20841607523e", "7085f5db4a8ebfbe36910074", "37b2180c98d26a9cce22acde")
                .noneMatch(FormerDigests::isFormer);
    }
}
