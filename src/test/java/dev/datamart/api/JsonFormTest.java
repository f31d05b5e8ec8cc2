package dev.datamart.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.status.DatasourceState;
import dev.datamart.api.status.DatasourceStatus;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.HeldPlan;
import dev.datamart.api.status.PlanStep;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormTest {
    @ParameterizedTest
    @ValueSource(strings = {"entities.yaml", "datasources.yaml"})
    void manifestIsWrittenAsItWasRead(String file) throws IOException {
        assertThat(Manifests.examples(file))
                .isNotEmpty()
                .allSatisfy(manifest ->
                        assertThat(Manifests.json(Manifests.resource(manifest))).isEqualTo(manifest));
    }

    @Test
    void fieldsOfANewerCrdAreSkipped() {
        var newer = Manifests.of("LogicalTable", "later: 1, access: {later: 2}");
        newer.setAll(Manifests.fields("later: 3, status: {later: 4}"));

        EntityResource<?> table = Manifests.entity(newer);

        assertThat(table.toEntity())
                .isEqualTo(Manifests.entity("LogicalTable", "").toEntity());
        assertThat(table.getStatus()).isEqualTo(EntityStatus.EMPTY);
    }

    @Test
    void statusLeavesOutNullsAndEmptyLists() {
        EntityStatus status = new EntityStatus(
                2L,
                List.of(),
                List.of(new DatasourceState("adp", false, null, List.of(), null, null, null, null, null, null)),
                new HeldPlan("abc", List.of(new PlanStep("adp", "ALTER", List.of())), null, List.of()),
                null,
                List.of(),
                null);

        assertThat(Manifests.json(status)).isEqualTo(Manifests.fields("""
                observedGeneration: 2, datasources: [{name: adp, ready: false}],
                plan: {id: abc, steps: [{datasource: adp, statement: ALTER}]}
                """));
        assertThat(Manifests.json(DatasourceStatus.EMPTY)).isEqualTo(Manifests.fields("observedGeneration: -1"));
    }
}
