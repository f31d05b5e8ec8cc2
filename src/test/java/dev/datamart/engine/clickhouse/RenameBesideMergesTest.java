package dev.datamart.engine.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.datamart.model.Policy;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With merges stopped and many parts, a merge and the rename are both due when they start again, as after a restart. */
class RenameBesideMergesTest {
    private static final String SHARD = "$S.sales_actual_shard";
    private static final String LIMIT = "max_bytes_to_merge_at_max_space_in_pool";
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final ClickHouseFixture cluster = ClickHouseFixture.shared();
    private final Mart mart = new Mart(cluster.engine());
    private final Spec spec = Spec.logical("id BIGINT", "note VARCHAR");
    private final Spec renamed =
            spec.columns("id BIGINT", "remark VARCHAR from:note").approval(Policy.Approval.NEVER);

    @BeforeEach
    void manyParts() {
        mart.ready(spec);
        sql("SYSTEM STOP MERGES " + SHARD);
        sql("INSERT INTO " + SHARD + " SELECT number, 'kept', 1, 9223372036854775807, 0, 4294967295, 1 FROM numbers(12)"
                + " SETTINGS max_block_size = 1, min_insert_block_size_rows = 1");
    }

    @AfterEach
    void tidy() {
        cluster.tidy();
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge_max_block_size = 4096", LIMIT + " = 1000000"})
    void columnKeepsItsValuesAndTheTableItsSettings(String own) {
        sql("ALTER TABLE " + SHARD + " MODIFY SETTING " + own);
        String before = engine();

        CompletableFuture<Outcome> renaming = CompletableFuture.supplyAsync(() -> mart.ready(renamed));
        await().atMost(PATIENCE).until(this::renameIsPending);
        sql("SYSTEM START MERGES " + SHARD);
        renaming.join();

        assertThat(sql("SELECT count(remark) FROM " + SHARD)).isEqualTo("12");
        assertThat(engine()).isEqualTo(before);
    }

    @Test
    void pauseThatACrashLeftEndsOnlyAfterTheRename() {
        String before = engine();
        sql("ALTER TABLE " + SHARD + " MODIFY SETTING " + LIMIT + " = 0, min_relative_delay_to_yield_leadership = 1");
        sql("ALTER TABLE " + SHARD + " RENAME COLUMN note TO remark SETTINGS alter_sync = 0");

        mart.converge(renamed);
        assertThat(engine()).contains(LIMIT + " = 0");

        sql("SYSTEM START MERGES " + SHARD);
        await().atMost(PATIENCE).until(() -> !renameIsPending());
        assertThat(mart.ready(renamed).work().refusedHelpers()).isEmpty();
        assertThat(sql("SELECT count(remark) FROM " + SHARD)).isEqualTo("12");
        assertThat(engine()).isEqualTo(before);
        mart.assertQuiet(renamed);
    }

    private boolean renameIsPending() {
        return !sql("SELECT 1 FROM system.mutations WHERE database = '$S' AND NOT is_done")
                .isEmpty();
    }

    private String engine() {
        return sql("SELECT engine_full FROM system.tables WHERE database = '$S' AND name = 'sales_actual_shard'");
    }

    /** The first value of the answer. */
    private String sql(String text) {
        return cluster.sql(0, spec.schema(), text).stream()
                .flatMap(List::stream)
                .findFirst()
                .orElse("");
    }
}
