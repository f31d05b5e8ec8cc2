package dev.datamart.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.datamart.api.mapping.DatasourceConfig;
import dev.datamart.api.mapping.DatasourceMapping;
import dev.datamart.api.mapping.Field;
import dev.datamart.api.mapping.RetentionMapping;
import dev.datamart.api.spec.DatasourceSpec;
import dev.datamart.api.status.DatasourceStatus;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Rules;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.RetentionRule;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Optional;

/** A database that entities can be placed on. */
@ApiObject
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("dsrc")
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "A PostgreSQL, Greenplum, ClickHouse or Tarantool database that tables can be placed on, or an S3 bucket for their history,"
                + " and how to log in to it. Deleting a Datasource touches no table.")
@AdditionalPrinterColumn(name = "Type", jsonPath = ".spec.type")
@AdditionalPrinterColumn(name = "Version", jsonPath = ".status.serverVersion")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Rules.READY + ".status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Rules.READY + ".reason")
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = Rules.READY + ".message", priority = 1)
public final class Datasource extends CustomResource<DatasourceSpec, DatasourceStatus> implements Namespaced {
    /** The spec with its defaults, or {@link InvalidSpecException}. */
    public DatasourceConfig toConfig() {
        return DatasourceMapping.toConfig(
                getMetadata() == null ? null : getMetadata().getName(), Field.SPEC.required(getSpec()));
    }

    /** Returns the retention rule that it gives to its tables. Never throws: a Datasource with an invalid one lets no table use it. */
    public Optional<RetentionRule> defaultRule() {
        try {
            return RetentionMapping.toDefaultRule(
                    getMetadata().getName(), getSpec().retention());
        } catch (InvalidSpecException invalid) {
            return Optional.empty();
        }
    }
}
