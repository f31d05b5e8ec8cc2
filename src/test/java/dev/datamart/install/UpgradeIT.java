package dev.datamart.install;

import static dev.datamart.testing.Namespace.eventually;
import static dev.datamart.testing.RunningOperator.metric;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Datasource;
import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityResources;
import dev.datamart.cli.Run;
import dev.datamart.data.RowVersion;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Release;
import dev.datamart.testing.RunningOperator;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** This checkout's operator takes over what a release left when it was killed at work. {@link UpgradeRecorder} shows what that is. */
@NeedsSandbox
class UpgradeIT extends UpgradeTestBase {
    private final List<SharedIndexInformer<?>> watches = new ArrayList<>();

    /** Each state in which a table was seen since the takeover began. */
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    private Set<String> handedOver;
    private String operator;

    @AfterEach
    void stopWatching() {
        watches.forEach(SharedIndexInformer::close);
    }

    @Test
    void takesOverFormat1() throws IOException {
        restore("b1bd313");
        assertThat(handedOver)
                .hasSize(10)
                .filteredOn(state -> !state.endsWith(" Ready"))
                .containsExactly("held AwaitingApproval");

        takeOver("sales", "notes", "stock", "guarded", "held");

        cool(Path.of("."), 5);
        commitTheOpenOperation();
        approveTheHeldPlan();
        bringBackWhatTheReleaseCooled();
        assertThat(RunningOperator.log(operator)).doesNotContain("ERROR");
    }

    @Test
    void takesOverFormat2() throws IOException {
        restore("c5f2ab7");
        assertThat(handedOver)
                .hasSize(19)
                .filteredOn(state -> !state.endsWith(" Ready"))
                .containsExactlyInAnyOrder("held AwaitingApproval", "drifted Drifted");

        takeOver("sales", "notes", "stock", "guarded", "held", "typed", "kept", "people", "mirror", "drifted", "copy");

        cool(Path.of("."), 5);
        commitTheOpenOperation();
        commitTheOtherOpenOperations();
        assertThat(adp.lines(SCHEMA, "INSERT INTO $S.\"BlogPost\" DEFAULT VALUES RETURNING stars, level"))
                .containsExactly("3 7");
        eraseWithoutLosingTheHistoryOfOthers();
        approveTheHeldPlan();
        bringBackWhatTheReleaseCooled();
        repairTheDriftOnlyWithAnEdit();
        assertThat(RunningOperator.log(operator)).doesNotContain("ERROR");
    }

    private void restore(String commit) throws IOException {
        install(Release.CHART);
        SERVERS.stream()
                .map(sandbox::server)
                .forEach(server -> namespace.secret(
                        server.name(), Map.of("username", server.username(), "password", server.password())));
        samples(commit).restore();
        // This is the upgrade step for servers without TLS.
        SERVERS.forEach(server -> namespace.patch(
                namespace.resource(Datasource.class, server), "{\"spec\": {\"tls\": {\"mode\": \"Disable\"}}}"));
        handedOver = Set.copyOf(states());
    }

    /**
     * Ends when the new operator has finished the commit and has looked at everything. A restored table has another oid, so
     * each view is rightly recomputed once, and must get no new version.
     */
    private void takeOver(String... untouched) throws IOException {
        assertThat(rows("adp", "halfway")).as("past the commit point").hasSize(3);
        assertThat(rows("adp-cold", "halfway")).as("cut off").hasSize(2);
        List<String> stored = stored(untouched);
        List<String> log = log();
        List<String> viewsDefinedSince = viewsDefinedSince();
        EntityResources.TYPES.forEach(this::watch);

        operator = start(release);

        namespace.awaitCommitted(operation("cut-off"));
        eventually().until(() -> metric(operator, "datamart_reconcile_seconds_count") >= handedOver.size());
        eventually().until(() -> metric(operator, "datamart_sync_seconds_count") >= viewsDefinedSince.size());
        RunningOperator.awaitSweeps(operator, 2 * nodes.size());
        assertUndisturbed();
        assertThat(stored(untouched)).isEqualTo(stored);
        assertThat(log()).containsAll(log);
        assertThat(viewsDefinedSince()).isEqualTo(viewsDefinedSince);
        assertRows("halfway", "1 old", "2 new", "3 new");
        assertThat(rows("adp-cold", "halfway")).isEqualTo(rows("adp", "halfway"));
        assertRows("sales", "1 old", "2 new");
        assertRows("notes", "1 OLD", "2 NEW");
        assertRows("stock", "1 old");
        assertRows("guarded", "1 old", "2 old");
        assertThat(count(cold, "upgrade.cooled_history_adp")).isEqualTo(3);
        assertThat(List.of(
                        sandbox.sql("adp", "TABLE upgrade.plain_adp"),
                        sandbox.sql("adqm", "SELECT * FROM upgrade.plain_adqm"),
                        sandbox.sql("adg", "unpack(box.space.upgrade__plain_adg:get(1):totable(), 1, 2)")))
                .containsOnly("1\tplain");
    }

    private void bringBackWhatTheReleaseCooled() throws IOException {
        String cn = "" + (RowVersion.FIRST_TIMED_CN + 2);
        assertThat(Run.of(
                                "",
                                "export",
                                "cooled",
                                "--cn",
                                cn,
                                "--kubeconfig",
                                sandbox.kubeconfig().toString(),
                                "-n",
                                namespace.name())
                        .expect(0)
                        .out()
                        .lines())
                .contains("2", "3")
                .doesNotContain("1");

        namespace.patch(
                namespace.table("cooled"),
                "{\"spec\": {\"retention\": [{\"datasource\": \"adp\", \"coolAfter\": \"100y\", \"coolTo\": \"adp-cold\"}]}}");
        assertThat(namespace.awaitReason(namespace.table("cooled"), Reason.AWAITING_APPROVAL))
                .contains("would move 5 versions");
        approve("cooled");
        assertThat(Kubelet.log(Kubelet.start(awaitJob(), Path.of(".")))).contains("5 versions are done");

        namespace.awaitCondition(namespace.table("cooled"), "Retention", "Completed", "5 were brought back");
        assertThat(adp.lines(SCHEMA, "SELECT id FROM $S.cooled_as_of_cn(" + cn + ")"))
                .contains("2", "3");
        assertThat(count(cold, "upgrade.cooled_history_adp")).isZero();
    }

    private void commitTheOpenOperation() {
        commit(operation("open"));
        assertRows("sales", "1 old", "2 new", "3 open");
        awaitRows("notes", "1 OLD", "2 NEW", "3 OPEN");

        String first = adp.lines(SCHEMA, "SELECT min(time) AT TIME ZONE 'UTC' FROM $S.sales_commits")
                .get(0);
        assertThat(List.of(
                        sandbox.sql("adp", "SELECT note FROM upgrade.sales_as_of('" + first + "+00') WHERE id = 2"),
                        sandbox.sql("adqm", "SELECT note FROM upgrade.sales_as_of(ts = '" + first + "') WHERE id = 2"),
                        sandbox.sql("adg", "box.space.upgrade__sales_history:select(2)[1].note")))
                .as("the replaced version")
                .containsOnly("old");
        for (String server : List.of("adp", "adqm")) {
            assertThat(sandbox.sql(server, "SELECT note FROM upgrade.sales_versions WHERE NOT is_current"))
                    .isEqualTo("old");
        }
        assertThat(List.of(
                        sandbox.sql("adp", "SELECT obj_description('upgrade.sales'::regclass, 'pg_class')"),
                        sandbox.sql(
                                "adqm",
                                "SELECT comment FROM system.tables WHERE database = 'upgrade' AND name = 'sales'")))
                .containsOnly("Has history, a view, and an open operation");
        String opened = adp.lines(SCHEMA, "SELECT timestamp 'epoch' + max(cn) * interval '1 us' FROM $S.sales_commits")
                .get(0);
        assertThat(List.of(
                        sandbox.sql("adp", "SELECT max(id) FROM upgrade.sales_as_of('" + opened + "+00')"),
                        sandbox.sql("adqm", "SELECT max(id) FROM upgrade.sales_as_of(ts = '" + opened + "')")))
                .as("while the operation was open")
                .containsOnly("2");

        assertThat(adp.lines(
                        SCHEMA,
                        "SELECT note, _change FROM $S.sales_changes(0) WHERE id = 2 ORDER BY _cn, _change DESC"))
                .containsExactly("old insert", "old update_preimage", "new update_postimage");
        assertThat(adp.lines(SCHEMA, "SELECT operation FROM $S.sales_commits ORDER BY cn"))
                .containsExactly("sales-1", "sales-2", "open");

        write("guarded-2", "guarded", "(2, 'new', 0)");
        assertRows("guarded", "1 old", "2 new");
    }

    private void commitTheOtherOpenOperations() {
        namespace.awaitCondition(operation("queued"), "Open", "Open", "");
        commit(operation("open-adg"));
        assertRows("stock", "1 old", "2 open");
        commit(operation("open-across"));
        assertRows("kept", "1 across");
        assertRows("typed", "1 across");
        eventually()
                .untilAsserted(() -> assertThat(sandbox.sql("adqm", "SELECT * FROM upgrade.totals ORDER BY note"))
                        .isEqualTo("new\t1\nold\t1"));
    }

    /** A view that took its old digest for another definition would lose all that was closed before the upgrade. */
    private void eraseWithoutLosingTheHistoryOfOthers() {
        erase("people-4", "people", 2);

        assertRows("mirror", "1 new");
        assertThat(List.of(
                        sandbox.sql("adp", "SELECT id, note FROM upgrade.mirror_actual ORDER BY sys_from"),
                        sandbox.sql("adqm", "SELECT id, note FROM upgrade.mirror_actual FINAL ORDER BY sys_from")))
                .containsOnly("1\told\n1\tnew");
    }

    private void approveTheHeldPlan() {
        assertUndisturbed();
        approve("held");
        namespace.awaitReason(namespace.table("held"), Reason.CONVERGED);

        // This shows that the watch would have noticed an earlier change.
        eventually().until(() -> seen.contains("held Ready"));
        assertThat(sandbox.sql("adp", "TABLE upgrade.held ORDER BY id")).isEqualTo("1\told\n2\told");
        assertRows("held", "1 old", "2 old");
    }

    /** A table that took its old digest for an edit would have been repaired by now. */
    private void repairTheDriftOnlyWithAnEdit() {
        String index = "pg_indexes WHERE schemaname = 'upgrade' AND indexname = 'drifted_actual_by_note_idx'";
        namespace.awaitCondition(namespace.table("drifted"), "Ready", Reason.DRIFTED.label(), "adp, adqm, adg");
        assertThat(count(adp, index)).isZero();

        namespace.patch(namespace.table("drifted"), "{\"spec\": {\"description\": \"Edited\"}}");
        namespace.awaitReason(namespace.table("drifted"), Reason.CONVERGED);
        assertThat(count(adp, index)).isOne();
    }

    /** The commit that was cut off may have recorded what it waited for, which shows until it is finished. */
    private void assertUndisturbed() {
        assertThat(seen)
                .as("states since the takeover")
                .filteredOn(state -> !state.equals("halfway CommitBlocked"))
                .containsExactlyInAnyOrderElementsOf(handedOver);
    }

    /** Every version with its system columns, and with what a rewrite of it or of its table would change. */
    private List<String> stored(String... tables) {
        return Stream.of(tables)
                .flatMap(table -> Stream.of(
                        sandbox.sql("adp", """
                                SELECT pg_relation_filenode(tableoid), xmin, * FROM upgrade.%s_actual""".formatted(table)),
                        sandbox.sql("adqm", """
                                SELECT (SELECT uuid FROM system.tables WHERE database = 'upgrade' AND name = '%1$s_actual_shard'), *
                                FROM upgrade.%1$s_actual FINAL""".formatted(table)),
                        sandbox.sql("adg", """
                                local fun = require('fun')
                                return fun.iter({'actual', 'history'}):map(function(part)
                                    local space = box.space['upgrade__%s_' .. part]
                                    return space and space.id .. require('json').encode(space:select()) or ''
                                end):totable()""".formatted(table))))
                .flatMap(rows -> rows.lines().sorted())
                .toList();
    }

    private List<String> log() {
        return adp.lines(SCHEMA, "SELECT table_name, cn, state FROM $S._datamart_operations WHERE phase = 'COMMITTED'");
    }

    /** The cn before which an erasure takes all of a view's history. */
    private List<String> viewsDefinedSince() {
        return adp.lines(SCHEMA, """
                SELECT table_name, coalesce(mark ->> 'since', mark ->> 'viewCn')
                FROM $S._datamart_entities, json_extract_path(state::json, 'operations', 'reflects') mark
                WHERE kind = 'MaterializedView' ORDER BY 1""");
    }

    private <R extends EntityResource<?>> void watch(Class<R> kind) {
        watches.add(Namespace.client()
                .resources(kind)
                .inNamespace(namespace.name())
                .inform(new ResourceEventHandler<R>() {
                    @Override
                    public void onAdd(R table) {
                        seen.add(state(table));
                    }

                    @Override
                    public void onUpdate(R before, R table) {
                        seen.add(state(table));
                    }

                    @Override
                    public void onDelete(R table, boolean stateUnknown) {
                        seen.add(table.getMetadata().getName() + " deleted");
                    }
                }));
    }
}
