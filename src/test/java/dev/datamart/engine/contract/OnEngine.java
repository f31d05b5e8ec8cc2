package dev.datamart.engine.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.Policy;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** What the parts of the contract suite share. */
public interface OnEngine {
    EngineFixture fixture();

    @AfterEach
    default void tidy() {
        fixture().tidy();
    }

    default Mart mart() {
        return new Mart(fixture().engine());
    }

    /** Creates the table in a schema of its own and fills it. */
    default Spec filled(Mart mart, Spec spec, List<List<String>> rows) {
        Spec placed = spec.in(Spec.newSchema());
        mart.ready(placed);
        fixture().insert(placed, rows);
        return placed;
    }

    default void assertRows(Spec spec, List<List<String>> rows) {
        assertThat(fixture().rows(spec)).as("current rows").containsExactlyInAnyOrderElementsOf(rows);
        if (spec.entity().kind().keepsHistory()) {
            assertThat(fixture().history(spec)).as("closed versions").containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    default void assertLikeFresh(Spec spec) {
        Spec fresh = spec.in(Spec.newSchema()).approval(Policy.Approval.NEVER);
        mart().ready(fresh);
        assertThat(fixture().describe(spec.schema()))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(fixture().describe(fresh.schema()));
    }
}
