package dev.datamart.schema.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Design;
import dev.datamart.model.Reason;
import dev.datamart.plan.Plan;
import dev.datamart.plan.SpecChanges;
import dev.datamart.plan.Statement;
import dev.datamart.plan.Step;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@code datamart plan} shows is what the operator then does, over random edits of a table with history. */
class PreviewTest {
    private static final List<String> NAMES = List.of("a", "b", "c", "d");
    private static final List<String> TYPES =
            List.of("INT32", "BIGINT", "DECIMAL(12,2)", "VARCHAR(1)", "VARCHAR(30)", "DATE");
    private static final List<String> TRAITS =
            List.of("", "", " required", " required =7", " =7", " max:50", " #described");
    private static final List<List<String>> PLACES =
            List.of(List.of("main"), List.of("main", "adg"), List.of("main", "adqm"));

    /** They need no approval, so no plan lists them. */
    private static final Pattern HELPER =
            Pattern.compile("_as_of_cn|_commits|_changes|_versions|_horizon|_datamart_closed_");

    private final Map<String, RowsFixture> fixtures = Map.of(
            "main", PostgresFixture.of("adp"), "adqm", ClickHouseFixture.shared(), "adg", TarantoolFixture.SHARED);
    private final Mart mart = new Mart(
            "test",
            fixtures.keySet().stream()
                    .collect(Collectors.toMap(
                            name -> name, name -> fixtures.get(name).engine())));

    @AfterEach
    void tidy() {
        fixtures.values().forEach(RowsFixture::tidy);
    }

    @Test
    void previewForetellsEveryRefusalHoldAndAction() {
        long seed = Long.getLong("seed", 1);
        Random random = new Random(seed);
        Spec current = Spec.logical("id BIGINT", "a INT32", "b VARCHAR(30)");
        mart.ready(current);
        mart.write(
                current,
                Operation.Mode.MERGE,
                List.of(
                        new TextRow(Arrays.asList("1", null, "one"), false),
                        new TextRow(List.of("2", "99", "x"), false)));
        mart.write(current, Operation.Mode.MERGE, List.of(new TextRow(List.of("1", "99", "y"), false)));
        Set<Reason> seen = new HashSet<>();
        for (int i = 0; i < Integer.getInteger("edits", 50); i++) {
            Spec edited = edit(random, current);
            String about = "edit " + i + " of seed " + seed + ": "
                    + SpecChanges.between(current.shape(), current.entity().datasources(), edited.entity());
            List<TextVersion> before = fixtures.get("main").versions(current);
            int progress = mart.progress().size();

            Outcome preview = mart.preview(edited);
            assertThat(fixtures.get("main").versions(current)).as(about).containsExactlyInAnyOrderElementsOf(before);
            Outcome outcome = mart.converge(edited);

            assertThat(outcome.problems()).as(about).isEqualTo(preview.problems());
            seen.add(outcome.reason());
            if (outcome.reason() == Reason.AWAITING_APPROVAL) {
                assertThat(mart.statements()).as(about).isEmpty();
                outcome = Mart.expect(
                        Reason.CONVERGED, mart.approve(edited, preview.plan().id()));
            }
            List<String> ran = mart.statements().stream()
                    .filter(HELPER.asPredicate().negate())
                    .toList();
            if (outcome.reason() != Reason.CONVERGED) {
                assertThat(ran).as(about).isEmpty();
                continue;
            }
            List<String> shown = preview.plan().steps().stream()
                    .map(Plan.Entry::step)
                    .filter(Statement.class::isInstance)
                    .map(Step::text)
                    .toList();
            assertThat(ran.stream().distinct())
                    .as(about)
                    .containsExactlyInAnyOrderElementsOf(shown.stream()
                            .filter(HELPER.asPredicate().negate())
                            .distinct()
                            .toList());
            assertThat(mart.progress().size() > progress)
                    .as(about + " moves rows")
                    .isEqualTo(preview.standing().rowWork().stream().anyMatch(work -> work.startsWith("fill "))
                            || preview.plan().steps().stream().anyMatch(entry -> entry.step() instanceof Step.RowWork));
            current = edited;
        }
        assertThat(seen).contains(Reason.CONVERGED, Reason.AWAITING_APPROVAL, Reason.UNSUPPORTED_CHANGE);
    }

    private static Spec edit(Random random, Spec spec) {
        String name = pick(random, NAMES);
        Spec without = spec.indexes()
                .columns(spec.shape().columns().stream()
                        .filter(column -> !column.name().equals(name))
                        .toList());
        String type = pick(random, TYPES);
        String trait = type.equals("DATE") ? "" : pick(random, TRAITS);
        return switch (random.nextInt(10)) {
            case 0 -> without;
            case 1 -> spec.on(pick(random, PLACES).toArray(String[]::new));
            case 2 ->
                spec.shape().column(name).isEmpty() ? spec : spec.indexes(pick(random, List.of("i ", "u! ")) + name);
            case 3 -> without.plus("r" + random.nextInt(1_000_000) + " " + type + " from:" + name);
            case 4 ->
                spec.designed(
                        spec.shape().design().orderBy().isEmpty()
                                ? new Design(null, List.of("id"), Map.of(), null)
                                : Design.NONE);
            default ->
                without.plus(name + " " + type
                        + (type.startsWith("VARCHAR") && trait.contains("max")
                                ? ""
                                : trait.replace("=7", type.startsWith("DECIMAL") ? "=7.00" : "=7")));
        };
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
