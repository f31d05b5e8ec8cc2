package dev.datamart.engine.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A table is changed and dropped only by the resource that owns it. */
public interface OwnershipContract extends OnEngine {
    private Spec sales(Mart mart) {
        return filled(mart, Spec.logical("id BIGINT", "name VARCHAR(20)"), SchemaCases.rows("1|x"));
    }

    @Test
    default void secondClaimantConflictsAndItsDeletionTouchesNothing() {
        Mart mart = mart();
        Spec first = sales(mart);
        Spec twin = first.declaredBy(EntityKind.LOGICAL_TABLE, "other", "sales")
                .adopting()
                .deleting();
        Spec proxy = twin.declaredBy(EntityKind.PROXY_TABLE, "default", "proxy").table("sales_actual");

        for (Spec second : List.of(twin, proxy)) {
            assertThat(Mart.expect(Reason.CONFLICT, mart.converge(second)).message())
                    .contains("LogicalTable default/sales");
            Mart.expect(Reason.CONVERGED, mart.delete(second));
        }
        assertRows(first, SchemaCases.rows("1|x"));
        mart.assertQuiet(first);
    }

    @Test
    default void retainedTablesAreTakenBackAndDeleteDropsThem() {
        Spec spec = sales(mart());
        Mart.expect(Reason.CONVERGED, mart().delete(spec));
        mart().assertQuiet(spec);
        assertRows(spec, SchemaCases.rows("1|x"));

        Mart.expect(Reason.CONVERGED, mart().delete(spec.deleting()));
        assertThat(fixture().describe(spec.schema())).isEmpty();
        mart().ready(spec.declaredBy(EntityKind.LOGICAL_TABLE, "other", "heir"));
    }

    @ParameterizedTest
    @EnumSource(EntityKind.class)
    default void unownedTablesNeedAdopt(EntityKind kind) {
        Spec spec = filled(mart(), Spec.of(kind, "id BIGINT", "day DATE"), SchemaCases.rows("1|2026-01-31"))
                .deleting();
        fixture().forgetOwners(spec.schema());

        Mart mart = mart();
        Mart.expect(Reason.NOT_ADOPTED, mart.converge(spec));
        Mart.expect(Reason.CONVERGED, mart.delete(spec));
        mart.ready(spec.adopting());
        assertThat(mart.statements())
                .as("only the views on the new bookkeeping")
                .allMatch(statement -> statement.matches("(?s).*sales_(commits|versions).*"));
        mart.assertQuiet(spec);
        assertRows(spec, SchemaCases.rows("1|2026-01-31"));
    }

    @Test
    default void prostoreTablesAreAdoptedStepByStepUnchanged() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR(20)");
        fixture().createAsProstore(spec.schema());
        fixture().insert(spec, SchemaCases.rows("1|x"));
        List<String> theirs = fixture().describe(spec.schema());
        Mart mart = mart();

        mart.assertQuiet(spec.management(Policy.Management.OBSERVE));
        Mart.expect(Reason.DRIFTED, mart.converge(spec.plus("more DATE").management(Policy.Management.OBSERVE)));
        Mart.expect(
                Reason.CONVERGED,
                mart.delete(spec.management(Policy.Management.OBSERVE).deleting()));
        assertThat(fixture().describe(spec.schema())).isEqualTo(theirs);

        mart.ready(spec.management(Policy.Management.SCHEMA).adopting());
        assertThat(mart.statements())
                .noneMatch(statement -> statement.matches(
                        "(?is)(alter|drop|create) table (?!.* MODIFY (COMMENT 'datamart helper|SETTING fsync_)).*"));
        mart.ready(spec);
        assertThat(mart.statements()).allMatch(statement -> statement.contains("_datamart_closed_sales"));
        mart.assertQuiet(spec);
        assertThat(fixture().describe(spec.schema())).containsAll(theirs);
        assertRows(spec, SchemaCases.rows("1|x"));
    }

    @Test
    default void restoredClusterConflictsUntilItTakesOverAndThenTheOldOneDropsNothing() {
        Mart old = mart();
        Mart restored = new Mart("restored", Map.of("main", fixture().engine()));
        Spec spec = sales(old).deleting();

        Mart.expect(Reason.CONFLICT, restored.converge(spec.adopting()));
        assertThat(Mart.expect(Reason.CONVERGED, restored.takeOver(spec, "1")).owned())
                .isTrue();
        Mart.expect(Reason.CONFLICT, old.takeOver(spec, "1"));
        Mart.expect(Reason.CONVERGED, old.delete(spec));

        assertRows(spec, SchemaCases.rows("1|x"));
        restored.assertQuiet(spec);
    }

    @Test
    default void oneDatabaseUnderTwoNamesIsRefusedAndRenamingItDropsNothing() {
        Mart mart = new Mart(
                "test", Map.of("main", fixture().engine(), "alias", fixture().engine()));
        Spec spec = sales(mart).deleting().approval(Policy.Approval.NEVER);

        assertThat(Mart.expect(Reason.INVALID_SPEC, mart.converge(spec.on("main", "alias")))
                        .message())
                .contains("same database");
        mart.assertQuiet(spec.on("alias"));
        assertRows(spec, SchemaCases.rows("1|x"));
    }
}
