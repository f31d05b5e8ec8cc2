package dev.datamart.install;

import static dev.datamart.testing.Namespace.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.api.WriteOperation;
import dev.datamart.data.RowVersion;
import dev.datamart.model.Reason;
import dev.datamart.testing.NeedsSandbox;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Builds a release, has it use every feature, kills it in mid-commit, and records what it left for {@link UpgradeIT}. It runs
 * only when it is named, as docs/testing.md shows.
 */
@NeedsSandbox
class UpgradeRecorder extends UpgradeTestBase {
    private static final Path TABLES = Path.of("src/test/resources/dev/datamart/install/upgrade-tables.yaml");

    @Test
    void recordsTheRelease() throws Exception {
        String commit = requireNonNull(System.getProperty("release"), "name a commit with -Drelease");
        Path released = sandbox.built(commit);
        install(released.resolve("helm"));
        String operator = start(release, commit);
        createTables();
        fillTables();
        namespace.awaitCondition(namespace.table("cooled"), "Retention", "Completed", "");
        askToCool(1, 3);
        cool(released, 3);
        leaveWorkUnfinished();
        killInMidCommit(operator);
        samples(commit).record();
    }

    private void createTables() throws IOException {
        SERVERS.forEach(namespace::datasources);
        namespace.patch(namespace.resource(Datasource.class, "adp-cold"), "{\"spec\": {\"lockTimeout\": \"5m\"}}");
        namespace.apply(Files.readString(TABLES));
        namespace.awaitReason(namespace.table("guarded"), Reason.AWAITING_APPROVAL);
        approve("guarded");
        eventually().untilAsserted(() -> assertThat(states()).allMatch(state -> state.endsWith(" Ready")));
    }

    private void fillTables() {
        String old = "(1, 'old', 0), (2, 'old', 0)";
        List.of("sales", "guarded", "held", "halfway", "drifted").forEach(table -> write(table + "-1", table, old));
        write("sales-2", "sales", "(2, 'new', 0)");
        write("typed-1", "typed", "(1, 'one', 0), (2, 'two', 0)");
        commit(open("typed-2", logical("typed") + ", author: admin, comment: a delete", "(2, NULL, 1)"));
        commit(open("stock-1", "table: {kind: SnapshotTable, name: stock}", "(1, 'old', 0)"));
        commit(open("kept-1", "table: {kind: SnapshotTable, name: kept}", old));
        commit(open("kept-2", "table: {kind: SnapshotTable, name: kept}, mode: Replace", "(1, 'old', 0)"));
        awaitRows("notes", "1 OLD", "2 NEW");

        write("people-1", "people", old + ", (3, 'old', 0)");
        awaitRows("mirror", "1 old", "2 old", "3 old");
        write("people-2", "people", "(1, 'new', 0), (2, 'new', 0)");
        awaitRows("mirror", "1 new", "2 new", "3 old");
        erase("people-3", "people", 3);

        namespace.apply("""
                kind: SnapshotTable
                metadata: {name: copy}
                spec:
                  schema: upgrade
                  copyFrom: {kind: LogicalTable, name: sales}
                  datasources: [adp, adqm, adg]
                  primaryKey: [id]
                  columns: [{name: id, type: BIGINT}, {name: note, type: VARCHAR(20)}]
                """);
        eventually().untilAsserted(() -> assertThat(states()).contains("copy Ready"));

        adp.sql(SCHEMA, """
                INSERT INTO $S.plain_adp VALUES (1, 'plain');
                ALTER TABLE $S."BlogPost" ALTER level SET DEFAULT 7;
                INSERT INTO $S."BlogPost" DEFAULT VALUES""");
        sandbox.sql(
                "adqm",
                "INSERT INTO upgrade.plain_adqm SETTINGS distributed_foreground_insert = 1 VALUES (1, 'plain')");
        sandbox.sql("adg", "box.space.upgrade__plain_adg:insert({1, 'plain', 1})");
    }

    private void leaveWorkUnfinished() {
        namespace.patch(
                namespace.table("held"),
                "{\"spec\": {\"columns\": [{\"name\": \"id\", \"type\": \"BIGINT\"}, {\"name\": \"note\", \"type\": \"TEXT\"}]}}");
        namespace.awaitReason(namespace.table("held"), Reason.AWAITING_APPROVAL);

        adp.sql(SCHEMA, "DROP INDEX $S.drifted_actual_by_note_idx");
        sandbox.sql("adqm-0", "ALTER TABLE upgrade.drifted_actual_shard DROP INDEX by_note");
        sandbox.sql("adg", "box.space.upgrade__drifted_actual.index.by_note:drop()");
        namespace.awaitCondition(namespace.table("drifted"), "Ready", Reason.DRIFTED.label(), "adp, adqm, adg");

        open("open", logical("sales") + ", intake: adqm", "(3, 'open', 0)");
        Resource<WriteOperation> queued = create("queued", logical("sales"));
        eventually().until(() -> queued.require().getStatus().message() != null);
        open("open-across", """
                tables: [{kind: SnapshotTable, name: kept, mode: Patch, columns: [note]}, {kind: LogicalTable, name: typed}]""", "(1, 'across', 0)");
        Resource<WriteOperation> inMemory =
                create("open-adg", "table: {kind: SnapshotTable, name: stock}, intake: adg");
        namespace.awaitCondition(inMemory, "Open", "Open", "");
        sandbox.sql(
                "adg",
                "box.space['%s']:insert({box.NULL, 0, 2, 'open'})"
                        .formatted(inMemory.require().getStatus().staging().table()));

        askToCool(4, 5);
        awaitJob();
    }

    private void killInMidCommit(String operator) throws SQLException {
        Resource<WriteOperation> cutOff = open("cut-off", logical("halfway"), "(2, 'new', 0), (3, 'new', 0)");
        try (Connection blocker = cold.begin(SCHEMA, "LOCK $S.halfway_actual IN SHARE MODE")) {
            askToCommit(cutOff);
            eventually().until(() -> count(cold, "pg_locks WHERE NOT granted") == 1);
            awaitRows("halfway", "1 old", "2 new", "3 new");
            sandbox.kill(operator);
            blocker.rollback();
        }
    }

    /** Gives each of these keys a version that was closed long ago. */
    private void askToCool(int firstKey, int lastKey) {
        adp.sql(
                SCHEMA,
                "INSERT INTO $S.cooled_actual SELECT id, %1$d, %1$d + id, 0 FROM generate_series(%2$d, %3$d) id"
                        .formatted(RowVersion.FIRST_TIMED_CN, firstKey, lastKey));
        namespace.annotate(namespace.table("cooled"), Annotations.RUN_RETENTION, "to-" + lastKey);
    }
}
