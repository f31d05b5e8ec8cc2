package dev.datamart.engine.s3;

import static dev.datamart.testing.Batches.upserts;
import static dev.datamart.testing.ColdHistory.LATE;
import static dev.datamart.testing.ColdHistory.SOON;
import static dev.datamart.testing.ColdHistory.cooling;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.commit.ReplicaComparison;
import dev.datamart.data.Cutoff;
import dev.datamart.data.RowVersion;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import dev.datamart.testing.ColdHistory;
import dev.datamart.testing.Datasources;
import dev.datamart.testing.DuckDb;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import dev.datamart.testing.VersionModel;
import dev.datamart.view.ViewSchema;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The files of a cold table follow the table, and none is lost or passed over. */
class ColdFilesTest {
    private static final String TABLE = "sales_history_main";

    @RegisterExtension
    final Datasources datasources = new Datasources();

    private final Mart mart = datasources.mart();
    private final ColdHistory history = new ColdHistory(datasources, mart);
    private final List<Long> cns = new ArrayList<>();

    private static Spec sales(String... columns) {
        return cooling(Spec.logical(columns).approval(Policy.Approval.NEVER), SOON, "lake");
    }

    private Lake lake() {
        return datasources.lake();
    }

    /** Commits each as the table's whole content, and cools what that closes. */
    private VersionModel cooled(Spec spec, String... editions) {
        mart.ready(spec);
        VersionModel model = new VersionModel(spec.entity());
        for (String rows : editions) {
            write(spec, model, rows);
        }
        history.retain(spec);
        return model;
    }

    private void write(Spec spec, VersionModel model, String rows) {
        Operation done = mart.write(spec, Operation.Mode.REPLACE, upserts(rows));
        assertThat(done.counts())
                .as(done.message())
                .isEqualTo(model.commit(done.cn(), Operation.Mode.REPLACE, upserts(rows)));
        cns.add(done.cn());
    }

    private List<List<String>> query(Spec spec, String sql) {
        return lake().read(spec.schema(), TABLE, glob -> DuckDb.query(sql.replace("FILES", "'" + glob + "'")));
    }

    @Test
    void anotherProgramFindsRealTypesAndZstd() {
        Spec spec = sales(
                "id BIGINT",
                "s SMALLINT",
                "p DECIMAL(9,2)",
                "d DATE",
                "z TIMESTAMPTZ",
                "t VARCHAR[]",
                "n DECIMAL(30,1)[]");
        VersionModel model = cooled(
                spec,
                "1|-7|-0.50|1969-12-31|2026-01-31 10:00:00.000001+00|[\"a\",null,\"\"]|[\"-1.5\"];2|NULL|NULL|NULL|NULL|[]|NULL",
                "1|0|NULL|NULL|NULL|NULL|NULL;2|0|NULL|NULL|NULL|NULL|NULL");

        history.assertCooled(spec, model, "lake");
        history.assertWhole(spec, model, "lake");
        assertThat(query(spec, "SELECT column_type FROM (DESCRIBE FROM FILES)"))
                .flatMap(row -> row)
                .containsExactly(
                        "BIGINT",
                        "SMALLINT",
                        "DECIMAL(9,2)",
                        "DATE",
                        "TIMESTAMP WITH TIME ZONE",
                        "VARCHAR[]",
                        "DECIMAL(30,1)[]",
                        "BIGINT",
                        "BIGINT",
                        "INTEGER");
        assertThat(query(spec, "SELECT DISTINCT compression FROM parquet_metadata(FILES)"))
                .containsExactly(List.of("ZSTD"));
        assertThat(mart.ready(spec).datasources())
                .filteredOn(on -> on.name().equals("lake"))
                .extracting(on -> on.size().orElseThrow().coldRows())
                .containsExactly(2L);
    }

    @Test
    void filesAreReadThroughEachLaterChangeAndAreNotRewrittenForIt() {
        Spec first = sales("id INT32", "a DECIMAL(9,2)", "b VARCHAR");
        VersionModel model = cooled(first, "1|1.45|NULL;2|2.00|x", "1|0.00|y;2|0.00|y");
        List<String> files = lake().files(first.schema(), TABLE);

        mart.ready(first.columns("k BIGINT from:id", "a DECIMAL(9,1)", "b VARCHAR", "c INT32 =7")
                .key("k"));
        mart.ready(first.columns("k BIGINT", "z DECIMAL(9,0) from:a", "b VARCHAR required =none", "c INT32 =8")
                .key("k"));
        Spec last = first.columns("c INT32 =8", "k BIGINT", "z DECIMAL(9,0)", "b VARCHAR required =none", "a VARCHAR")
                .key("k");
        mart.ready(last);

        assertThat(lake().files(first.schema(), TABLE)).isEqualTo(files);
        List<List<String>> expected =
                List.of(Arrays.asList("7", "1", "2", "none", null), Arrays.asList("7", "2", "2", "x", null));
        assertThat(history.rowsAt(last, cns.get(0))).containsExactlyInAnyOrderElementsOf(expected);

        Spec longer = cooling(last, LATE, "lake");
        mart.ready(longer);
        history.retain(longer);

        assertThat(history.hot(last))
                .hasSameSizeAs(model.versions())
                .extracting(TextVersion::values)
                .containsAll(expected);
    }

    @Test
    void valueThatOnlyAColdFileHasStopsANarrowerType() {
        Spec spec = sales("id BIGINT", "name VARCHAR");
        cooled(spec, "1|too long", "1|ok");

        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec.columns("id BIGINT", "name VARCHAR(2)")))
                        .message())
                .contains(TABLE + ".name holds values that do not fit");
    }

    @Test
    void droppedColumnErasedKeyAndDeletedTableLeaveNothingWhereverTheyAreCutOff() {
        datasources.crashPoints(3).each(point -> {
            Spec wide = sales("id BIGINT", "name VARCHAR", "secret VARCHAR").deleting();
            VersionModel model = cooled(wide, "1|MARK|s;2|a|s", "1|MARK2|s;2|b|s");
            Spec spec = wide.columns("id BIGINT", "name VARCHAR");

            mart.crashesAt(point, () -> mart.converge(spec));
            mart.ready(spec);

            model.reshape(values -> values.remove(2));
            assertThat(query(spec, "SELECT DISTINCT name FROM parquet_schema(FILES)"))
                    .flatMap(row -> row)
                    .contains("name")
                    .doesNotContain("secret");
            history.assertCooled(spec, model, "lake");

            long cn = mart.load(spec, Operation.Mode.ERASE, List.of(new TextRow(Arrays.asList("1", null), true)))
                    .cn();
            mart.crashesAt(point, () -> mart.writes(spec).commit(cn, 1L));
            assertThat(mart.writes(spec).commit(cn, 1L).info().erasure()).isEqualTo(new ErasureResult(1, List.of()));

            model.erase("1");
            history.assertCooled(spec, model, "lake");
            assertThat(lake().store().list(spec.schema() + "/"))
                    .hasSize(3)
                    .noneMatch(object -> new String(lake().get(object.key()), UTF_8).contains("MARK"));

            mart.crashesAt(point, () -> mart.delete(spec));
            assertThat(mart.delete(spec).problems()).isEmpty();

            assertThat(lake().store().keysEverUsed(spec.schema() + "/")).isEmpty();
        });
    }

    @Test
    void keyThatOnlyAColdFileHasIsCountedAndErased() {
        Spec spec = sales("id BIGINT", "name VARCHAR");
        cooled(spec, "1|a;2|a;3|a", "2|a;3|a");

        Operation erasure =
                mart.write(spec, Operation.Mode.ERASE, List.of(new TextRow(Arrays.asList("1", null), true)));

        assertThat(erasure.info().erasure()).isEqualTo(new ErasureResult(1, List.of()));
        assertThat(lake().files(spec.schema(), TABLE)).isEmpty();
    }

    @Test
    void alteredFileFailsEachReadingAndAMissingOneNeedsAPerson() {
        Spec spec = sales("id BIGINT", "name VARCHAR");
        VersionModel model = cooled(spec, "1|a;2|a", "1|b;2|b");
        String file = lake().files(spec.schema(), TABLE).get(0);
        byte[] altered = lake().get(file);
        altered[20] ^= 1;

        lake().put(file, altered);

        assertThatThrownBy(() -> history.rowsAt(spec, cns.get(0)))
                .hasMessageContainingAll(file, "is not as it was written");
        assertThatThrownBy(() -> ReplicaComparison.of(mart.context(spec, Requests.NONE)))
                .hasMessageContaining(file);

        lake().store().purge(file);

        assertThatThrownBy(() -> history.rowsAt(spec, cns.get(0))).hasMessageContainingAll(file, "is missing");
        assertThat(Mart.expect(Reason.DIVERGED, mart.converge(spec)).message()).contains("it has lost the file", file);

        Mart.expect(Reason.CONVERGED, mart.converge(spec, new Requests(List.of(), null, "lake")));
        write(spec, model, "1|c;2|b");
        history.retain(spec);

        assertThatThrownBy(() -> history.rowsAt(spec, cns.get(0))).hasMessageContaining("has no history before");
        assertThat(history.rowsAt(spec, cns.get(1))).containsExactlyInAnyOrderElementsOf(model.asOf(cns.get(1)));
    }

    @Test
    void filesOfALostManifestAreNeverDeleted() {
        Spec spec = sales("id BIGINT", "name VARCHAR");
        cooled(spec, "1|a;2|a", "1|b;2|b");
        List<String> files = lake().files(spec.schema(), TABLE);

        lake().store().purge(spec.schema() + "/_datamart/sales.json");

        Mart.expect(Reason.DIVERGED, mart.converge(spec));
        assertThat(mart.converge(spec, new Requests(List.of(), null, "lake")).message())
                .contains("newer than its manifest");
        assertThat(lake().files(spec.schema(), TABLE)).isEqualTo(files);
    }

    @Test
    void manifestThatIsPutBackByOneChangeDeletesNoFile() {
        Spec spec = sales("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        Stream.of("1|a", "1|b").forEach(rows -> mart.write(spec, Operation.Mode.MERGE, upserts(rows)));
        String manifest = spec.schema() + "/_datamart/sales.json";
        AtomicReference<byte[]> earlier = new AtomicReference<>();
        mart.interruptions().after("lake", "open", () -> earlier.set(lake().get(manifest)));
        history.retain(spec);

        lake().put(manifest, earlier.get());

        assertThat(Mart.expect(Reason.CONFLICT, mart.converge(spec)).message()).contains("newer than its manifest");
        assertThatThrownBy(() -> history.retain(spec)).hasMessageContaining("newer than its manifest");
        assertThatThrownBy(() -> history.changes(spec, 0, Long.MAX_VALUE))
                .hasMessageContaining("newer than its manifest");
        assertThat(history.cold(spec, "lake")).hasSize(1);
    }

    @Test
    void viewFollowsAnErasureIntoItsOwnColdFiles() {
        ViewSchema views = new ViewSchema(mart);
        Spec table = views.table("sales", Spec.logical("id BIGINT", "name VARCHAR"));
        Spec view = views.table(
                "copied",
                cooling(
                        views.view(
                                "copied", "SELECT id, name FROM sales", List.of("main"), "id BIGINT", "name VARCHAR"),
                        SOON,
                        "lake"));
        for (String rows : List.of("1|MARK;2|a", "1|MARK2;2|b")) {
            mart.write(table, Operation.Mode.MERGE, upserts(rows));
            views.sync(view);
        }
        history.retain(view);
        assertThat(lake().versions(view, "copied_history_main"))
                .anyMatch(version -> version.values().contains("MARK"));

        long cn = mart.write(table, Operation.Mode.ERASE, List.of(new TextRow(Arrays.asList("1", null), true)))
                .cn();
        views.sync(view);

        assertThat(views.remnants(table, cn)).isEmpty();
        assertThat(lake().versions(view, "copied_history_main"))
                .noneMatch(version -> version.values().contains("1"));
    }

    @Test
    void versionStaysWhileItsFileDoesNotReadBack() {
        Lake faulty = Lake.over(new MemoryBucket() {
            @Override
            public boolean download(String key, FileChannel file) {
                return true;
            }
        });
        Mart other = new Mart("test", Map.of("main", datasources.get("main").engine(), "lake", faulty.engine()));
        Spec spec = sales("id BIGINT", "name VARCHAR");
        other.ready(spec);
        Stream.of("1|a", "1|b").forEach(rows -> other.write(spec, Operation.Mode.MERGE, upserts(rows)));

        assertThatThrownBy(() -> new ColdHistory(datasources, other).retain(spec))
                .hasMessageContaining("did not read back");

        assertThat(history.hot(spec)).hasSize(2);
    }

    @Test
    void readingGoesOnWhenItsFilesAreReplaced() {
        Spec spec = sales("id BIGINT", "name VARCHAR");
        VersionModel model = cooled(spec, "1|a;2|a", "1|b;2|b");
        ArchiveReader stale = new ArchiveReader(Manifest.read(lake().store(), spec.schema(), "sales"), TABLE);
        write(spec, model, "1|c;2|b");
        history.retain(spec);
        List<RowVersion> read = new ArrayList<>();

        stale.read(spec.shape(), Cutoff.since(0), read::add);

        assertThat(read).hasSize(3);
        assertThat(lake().files(spec.schema(), TABLE)).hasSize(1);
    }

    @Test
    void bucketHoldsNoTableOfItsOwn() {
        assertThat(Mart.expect(
                                Reason.INVALID_SPEC,
                                mart.converge(Spec.logical("id BIGINT").on("lake")))
                        .message())
                .contains("spec.datasources", "only cooled history");
    }
}
