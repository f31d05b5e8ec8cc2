package dev.datamart.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.api.Api;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import org.junit.jupiter.api.Test;

@NeedsSandbox
class UnreadableResourceIT extends OperatorTestBase {
    private static final String HUGE_POOL = """
            kind: Datasource
            metadata: {name: huge}
            spec: {type: PostgreSQL, endpoints: [127.0.0.1], database: x, credentials: {secretName: none}, maxConnections: 99999999999}
            """;

    @Test
    void hugeNumberIsRejectedAndHugeDurationStallsOnlyItsResource() {
        namespace.datasources("adp");
        assertThatThrownBy(() -> namespace.apply(HUGE_POOL))
                .isInstanceOf(KubernetesClientException.class)
                .hasMessageContaining("spec.maxConnections");
        applyTable("ancient", "", "retention: [{datasource: adp, deleteAfter: 99999999999999999999y}]");
        assertThat(namespace.awaitReason(namespace.table("ancient"), Reason.INVALID_SPEC))
                .contains("spec.retention[0].deleteAfter");

        Sandbox.shared().stop("operator");
        Sandbox.shared().start("operator");
        readyTable("good", "");
    }

    @Test
    void deadInformerFailsTheLivenessProbe() {
        Resource<CustomResourceDefinition> crd = Namespace.client()
                .apiextensions()
                .v1()
                .customResourceDefinitions()
                .withName("datasources." + Api.GROUP);
        assertThat(RunningOperator.get("/q/health/live").statusCode()).isEqualTo(200);
        CustomResourceDefinition original = crd.require();
        crd.patch(PatchContext.of(PatchType.JSON), """
                [{"op": "replace", "value": {"type": "string"},
                  "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/maxConnections"}]""");
        try {
            Namespace.eventually()
                    .ignoreException(KubernetesClientException.class)
                    .untilAsserted(() -> namespace.apply(HUGE_POOL.replace("99999999999", "many")));
            Namespace.eventually()
                    .untilAsserted(() -> assertThat(
                                    RunningOperator.get("/q/health/live").body())
                            .contains("DOWN", "datasource"));
        } finally {
            Namespace.client()
                    .genericKubernetesResources(Api.GROUP + "/" + Api.VERSION, "Datasource")
                    .inNamespace(schema)
                    .withName("huge")
                    .delete();
            crd.edit(changed -> {
                changed.setSpec(original.getSpec());
                return changed;
            });
            Sandbox.shared().kill("operator");
            Sandbox.shared().start("operator");
        }
    }
}
