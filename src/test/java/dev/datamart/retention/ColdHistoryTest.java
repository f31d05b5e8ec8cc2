package dev.datamart.retention;

import static dev.datamart.testing.Batches.upserts;
import static dev.datamart.testing.ColdHistory.LATE;
import static dev.datamart.testing.ColdHistory.SOON;
import static dev.datamart.testing.ColdHistory.cooling;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.commit.ReplicaComparison;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.model.RetentionRule;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.ColdHistory;
import dev.datamart.testing.Datasources;
import dev.datamart.testing.FakeJobs;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import dev.datamart.testing.VersionModel;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** History stays readable, and stays ours, wherever it was cooled to. */
class ColdHistoryTest {
    private static final List<String> HOLDERS = List.of("main", "cold", "lake");

    @RegisterExtension
    final Datasources datasources = new Datasources();

    private final Mart mart = datasources.mart();
    private final ColdHistory history = new ColdHistory(datasources, mart);
    private final List<Long> cns = new ArrayList<>();

    static Stream<String> holders() {
        return HOLDERS.stream().skip(1);
    }

    private static Spec sales(String source) {
        return Spec.logical("id BIGINT", "name VARCHAR").on(source).approval(Policy.Approval.NEVER);
    }

    private void write(Spec spec, VersionModel model, List<TextRow> rows) {
        Operation done = mart.write(spec, Operation.Mode.REPLACE, rows);
        assertThat(done.counts()).as(done.message()).isEqualTo(model.commit(done.cn(), Operation.Mode.REPLACE, rows));
        cns.add(done.cn());
    }

    /** Leaves three closed versions, all of them cooled. */
    private VersionModel cooled(Spec spec) {
        mart.ready(spec);
        VersionModel model = new VersionModel(spec.entity());
        write(spec, model, upserts("1|a;2|a;3|a"));
        write(spec, model, upserts("1|b;2|b;4|b"));
        assertThat(history.retain(spec).cooled()).isEqualTo(3);
        return model;
    }

    @ParameterizedTest
    @ValueSource(strings = {"main", "adqm", "adg"})
    void randomRulesCommitsErasuresAndCrashesLeaveWhatTheModelHas(String source) {
        for (int round = 0; round < (datasources.areReal() ? 1 : 4); round++) {
            Random random = new Random(Long.getLong("seed", 1) * 100 + round);
            cns.clear();
            Spec spec = Batches.everyType(EntityKind.LOGICAL_TABLE, type -> true)
                    .on(source)
                    .approval(Policy.Approval.NEVER);
            for (String holder : HOLDERS) {
                spec = cooling(spec, SOON, holder);
                mart.ready(spec);
            }
            VersionModel model = new VersionModel(spec.entity());
            for (int step = 0; step < (datasources.areReal() ? 8 : 14); step++) {
                spec = step(random, spec, model);
                long cn = cns.get(random.nextInt(cns.size()));
                history.assertWhole(spec, model, HOLDERS.toArray(String[]::new));
                assertThat(history.rowsAt(spec, cn)).containsExactlyInAnyOrderElementsOf(model.asOf(cn));
                assertThat(history.changes(spec, cn - 1, Long.MAX_VALUE))
                        .containsExactlyInAnyOrderElementsOf(model.changes(cn - 1, Long.MAX_VALUE - 1));
            }
        }
    }

    private Spec step(Random random, Spec before, VersionModel model) {
        List<TextRow> rows = Batches.random(random, before.shape(), model.current());
        write(
                before,
                model,
                rows.stream().filter(row -> !row.deletes()).distinct().toList());
        if (random.nextInt(5) == 0) {
            List<String> key =
                    new ArrayList<>(Collections.nCopies(before.shape().columns().size(), null));
            key.set(0, Integer.toString(random.nextInt(12)));
            assertThat(mart.write(before, Operation.Mode.ERASE, List.of(new TextRow(key, true)))
                            .phase())
                    .isEqualTo(Operation.Phase.COMMITTED);
            model.erase(key.get(0));
        }
        String holder = HOLDERS.get(random.nextInt(HOLDERS.size()));
        Spec spec = before.retention(
                new RetentionRule(before.entity().datasources().get(0), SOON, holder, null, "0 * * * *", 5, null));
        mart.ready(spec);
        // The run takes place when the versions up to some commit are due, which brings back any later ones.
        Instant now = Instant.EPOCH
                .plus(cns.get(random.nextInt(cns.size())), ChronoUnit.MICROS)
                .plus(SOON);
        mart.crashesAfter(1 + random.nextInt(120), () -> mart.retain(spec, now, soFar -> true));
        return spec;
    }

    @ParameterizedTest
    @MethodSource("holders")
    void longerAgeIsHeldWithItsCountAndThenThePastIsAnsweredAgain(String holder) {
        Spec spec = cooling(sales("main"), SOON, holder);
        VersionModel model = cooled(spec);
        assertThat(mart.ready(spec).datasources())
                .extracting(Outcome.OnDatasource::name)
                .contains(holder);
        Spec longer = cooling(spec, LATE, holder).approval(Policy.DEFAULT.approval());

        Outcome held = mart.converge(longer);

        assertThat(held.message())
                .contains("would move 3 versions from sales_history_main on " + holder + " back to main");
        assertThat(history.retain(longer)).isEqualTo(RetentionCounts.NONE);
        if (datasources.areReal()) {
            assertThatThrownBy(() -> datasources.get("main").asOfCn(spec, cns.get(0)))
                    .hasMessageContainingAll("was cooled to " + holder, "export");
        }

        Mart.expect(Reason.CONVERGED, mart.approve(longer, held.plan().id()));

        assertThat(history.retain(longer).restored()).isEqualTo(3);
        assertThat(history.hot(spec)).containsExactlyInAnyOrderElementsOf(model.versions());
        datasources
                .get("main")
                .asOfCn(spec, cns.get(0))
                .ifPresent(rows -> assertThat(rows).containsExactlyInAnyOrderElementsOf(model.asOf(cns.get(0))));
    }

    @ParameterizedTest
    @MethodSource("holders")
    void withoutItsRuleTheHistoryStaysAndIsReadByRevertCheckCopyAndFill(String holder) {
        Spec ruled = cooling(sales("adg"), SOON, holder);
        VersionModel model = cooled(ruled);
        Spec spec = ruled.retention();
        mart.ready(spec);
        history.assertCooled(spec, model, holder);

        Spec copy = mart.copying(spec, sales("main").declaredBy(EntityKind.LOGICAL_TABLE, "default", "copy"));
        mart.ready(copy);
        Spec wider = spec.on("adg", "adqm");
        mart.ready(wider);
        ReplicaComparison comparison = ReplicaComparison.of(mart.context(wider, Requests.NONE));

        assertThat(datasources.get("main").versions(copy)).containsExactlyInAnyOrderElementsOf(model.versions());
        assertThat(datasources.get("adqm").versions(wider)).containsExactlyInAnyOrderElementsOf(model.versions());
        assertThat(comparison.sides()).extracting(side -> side.closed().rows()).containsExactly(3L, 3L);
        assertThat(comparison.sides().get(0).closed())
                .isEqualTo(comparison.sides().get(1).closed());

        mart.ready(spec);
        mart.revert(cns.get(1), List.of(spec));

        assertThat(datasources.get("adg").rows(spec)).containsExactlyInAnyOrderElementsOf(model.asOf(cns.get(0)));
    }

    @ParameterizedTest
    @MethodSource("holders")
    void historyPastDeleteAfterIsGoneAndIsRefused(String holder) {
        Spec spec = sales("adqm").retention(new RetentionRule("adqm", SOON, holder, LATE, "0 * * * *", 2, null));
        VersionModel model = cooled(spec);
        Instant between = Instant.now();
        write(spec, model, upserts("1|c;2|b;4|b"));
        history.retain(spec);

        assertThat(mart.retain(spec, between.plus(LATE), soFar -> true).deleted())
                .isEqualTo(3);

        assertThat(history.cold(spec, holder)).extracting(TextVersion::values).containsExactly(List.of("1", "b"));
        assertThat(history.rowsAt(spec, cns.get(1))).containsExactlyInAnyOrderElementsOf(model.asOf(cns.get(1)));
        assertThatThrownBy(() -> history.rowsAt(spec, cns.get(0))).hasMessageContaining("has no history before");
    }

    @ParameterizedTest
    @MethodSource("holders")
    void jobCoolsAndRestores(String holder) {
        Spec spec = cooling(sales("adg"), SOON, holder);
        mart.ready(spec);
        VersionModel model = new VersionModel(spec.entity());
        write(spec, model, upserts("1|a;2|a;3|a"));
        write(spec, model, upserts("1|b"));
        FakeJobs jobs = new FakeJobs();
        mart.use(jobs);

        for (Spec wanted : List.of(spec, cooling(spec, LATE, holder))) {
            mart.ready(wanted);
            assertThatThrownBy(() -> history.retain(wanted)).hasMessageContaining("in the Job");
            assertThat(jobs.next(datasources.mart()).run()).isEqualTo(3);
            history.retain(wanted);
            assertThat(history.cold(spec, holder)).hasSize(wanted.equals(spec) ? 3 : 0);
            history.assertWhole(wanted, model, holder);
        }
    }

    @ParameterizedTest
    @MethodSource("holders")
    void holderThatIsDownFailsAReadingThatNeedsIt(String holder) {
        Spec spec = cooling(sales("main"), SOON, holder);
        VersionModel model = cooled(spec);

        mart.cutOff(holder);

        assertThatThrownBy(() -> history.rowsAt(spec, cns.get(0))).hasMessageContaining("it is down");
        assertThat(history.rowsAt(spec, cns.get(1))).containsExactlyInAnyOrderElementsOf(model.current());
    }
}
