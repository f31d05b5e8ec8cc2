package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Rules;
import dev.datamart.api.validation.Syntax;
import dev.datamart.drivers.Drivers;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How to reach one database, or one bucket. */
@ApiObject
@ValidationRule(
        value = DatasourceSpec.IS_DBMS + " || " + DatasourceSpec.IS_S3,
        fieldPath = ".type",
        message = "unknown type: use " + Drivers.NAMES)
@ValidationRule(
        value = "has(self.database) || !(" + DatasourceSpec.HAS_DATABASES + ")",
        fieldPath = ".database",
        message = DatasourceSpec.NEEDS_DATABASE)
@ValidationRule(
        value = "!has(self.database) || !(self.type.lowerAscii() in ['clickhouse', 'tarantool', 'adqm', 'adg'])",
        fieldPath = ".database",
        message = DatasourceSpec.NO_DATABASE)
@ValidationRule(
        value = "!has(self.prefix) || !(" + DatasourceSpec.HAS_DATABASES + ")",
        fieldPath = ".prefix",
        message = DatasourceSpec.NO_PREFIX)
@ValidationRule(
        value = "!has(self.clickhouse) || " + DatasourceSpec.IS_CLICKHOUSE,
        fieldPath = ".clickhouse",
        message = DatasourceSpec.NO_CLICKHOUSE)
@ValidationRule(
        value = "!has(self.tarantool) || self.type.lowerAscii() in ['tarantool', 'adg']",
        fieldPath = ".tarantool",
        message = DatasourceSpec.NO_TARANTOOL)
@ValidationRule(
        value = "has(self.s3) || " + DatasourceSpec.IS_DBMS,
        fieldPath = ".s3",
        message = DatasourceSpec.S3_SECTION)
@ValidationRule(
        value = "!has(self.s3) || " + DatasourceSpec.IS_S3,
        fieldPath = ".s3",
        message = DatasourceSpec.S3_SECTION)
@ValidationRule(
        value = "!has(self.s3) || !has(self.database)",
        fieldPath = ".database",
        message = DatasourceSpec.NO_DATABASE)
@ValidationRule(value = "!has(self.s3) || !has(self.prefix)", fieldPath = ".prefix", message = DatasourceSpec.NO_PREFIX)
@ValidationRule(
        value = "has(self.s3) || has(self.credentials)",
        fieldPath = ".credentials",
        message = DatasourceSpec.NEEDS_CREDENTIALS)
@ValidationRule(
        value = "!has(self.s3) || size(self.endpoints) == 1",
        fieldPath = ".endpoints",
        message = DatasourceSpec.ONE_ENDPOINT)
@ValidationRule(
        value = "size(self.endpoints) == 1 || !(" + DatasourceSpec.IS_CLICKHOUSE
                + ") || (has(self.clickhouse) && has(self.clickhouse.cluster))",
        fieldPath = ".endpoints",
        message = DatasourceSpec.NEEDS_CLUSTER)
@ValidationRule(
        value = "!has(self.lockTimeout) || self.lockTimeout.matches('" + Durations.FORM + "')",
        fieldPath = ".lockTimeout",
        message = Durations.FIX)
@ValidationRule(
        value = "!has(self.retention) || !has(self.retention.coolAfter) || has(self.retention.coolTo) || "
                + DatasourceSpec.HAS_DATABASES,
        fieldPath = ".retention.coolTo",
        message = DatasourceSpec.NEEDS_COOL_TO)
@ValidationRule(value = "self.type == oldSelf.type", fieldPath = ".type", message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.database) ? has(oldSelf.database) && self.database == oldSelf.database :"
                + " !has(oldSelf.database)",
        fieldPath = ".database",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.alias) ? has(oldSelf.alias) && self.alias == oldSelf.alias : !has(oldSelf.alias)",
        fieldPath = ".alias",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.prefix) ? has(oldSelf.prefix) && self.prefix == oldSelf.prefix : !has(oldSelf.prefix)",
        fieldPath = ".prefix",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "(has(self.tarantool) && has(self.tarantool.bucketCount) ? self.tarantool.bucketCount : "
                + TarantoolSpec.BUCKETS
                + ") == (has(oldSelf.tarantool) && has(oldSelf.tarantool.bucketCount) ? oldSelf.tarantool.bucketCount : "
                + TarantoolSpec.BUCKETS + ")",
        fieldPath = ".tarantool.bucketCount",
        message = Rules.IMMUTABLE)
public record DatasourceSpec(
        @Required
        @Size(max = Limits.WORD)
        @JsonPropertyDescription(Drivers.NAMES + ", in any case. Immutable.")
        @Nullable
        String type,

        @Required
        @Size(min = 1, max = Limits.ENDPOINTS)
        @Items(maxLength = Limits.ENDPOINT, pattern = Syntax.ENDPOINT_FORM, unique = true)
        @JsonPropertyDescription(
                "The servers, as host or host:port. PostgreSQL and Greenplum: the writable one is used."
                        + " ClickHouse: every node, by its HTTP port. Tarantool: every instance. S3: one. Default port: the"
                        + " DBMS's usual one; for S3, 443.")
        @Nullable
        List<String> endpoints,

        @Size(max = Limits.SERVER_NAME)
        @Pattern(Syntax.SERVER_NAME_FORM)
        @JsonPropertyDescription(
                "The existing database to connect to. Required for PostgreSQL and Greenplum, and only for"
                        + " them. Immutable.")
        @Nullable
        String database,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.ALIAS_FORM)
        @JsonPropertyDescription("Ends the names of tables that hold history cooled from here, as adp does in"
                + " orders_history_adp. Folded to lower case. Immutable. Default: the resource's name with"
                + " - and . as _.")
        @Nullable
        String alias,

        @Size(max = Limits.IDENTIFIER)
        @Pattern(Syntax.SCHEMA_FORM)
        @JsonPropertyDescription(
                "ClickHouse and Tarantool only: starts the names of databases and spaces, as test does in"
                        + " test__shop, so that environments can share a server. Folded to lower case. Immutable."
                        + " Default: none.")
        @Nullable
        String prefix,

        @JsonPropertyDescription(
                "The login. The Secret is read again on each health check, so a new password needs no restart. Required except"
                        + " for S3, which without it uses the pod's own identity.")
        @Nullable
        CredentialsSpec credentials,

        @JsonPropertyDescription(
                "How connections are protected. Default: TLS, with the server's certificate and host name verified.")
        @Nullable
        TlsSpec tls,

        @JsonPropertyDescription("Settings for ClickHouse only. Default: one node, not replicated.") @Nullable
        ClickHouseSpec clickhouse,

        @JsonPropertyDescription("Settings for Tarantool only. Default: those of vshard.") @Nullable
        TarantoolSpec tarantool,

        @JsonPropertyDescription("The bucket. Required for S3, and only for it.") @Nullable
        S3Spec s3,

        @JsonPropertyDescription(
                "Roles that get access to every table here. Only grants that the operator made are ever revoked.")
        @Nullable
        AccessSpec access,

        @JsonPropertyDescription(
                "The retention rule of each LogicalTable and MaterializedView here that has none of its own for this Datasource. Default: none.")
        @Nullable
        DefaultRetentionSpec retention,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription(
                "How long a statement waits for a lock before it gives way and is tried later, from 1ms"
                        + " to 1h. Other queries can queue behind it that long. A commit gives way after 500ms, except to a vacuum. Default: "
                        + DatasourceSpec.LOCK_TIMEOUT + ".")
        @Nullable
        String lockTimeout,

        @Min(Limits.MIN_CONNECTIONS)
        @Max(Limits.MAX_CONNECTIONS)
        @JsonPropertyDescription(
                "The size of the operator's connection pool. Default: " + DatasourceSpec.CONNECTIONS + ".")
        @Nullable
        Long maxConnections) {
    public static final String LOCK_TIMEOUT = "3s";
    public static final int CONNECTIONS = 8;
    public static final String NEEDS_DATABASE =
            "is required for PostgreSQL and Greenplum: name the database to connect to";
    public static final String NO_DATABASE = "is only for PostgreSQL and Greenplum: remove it, or use prefix";
    public static final String NO_PREFIX = "is only for ClickHouse and Tarantool: remove it";
    public static final String NO_CLICKHOUSE = "is only for ClickHouse: remove it";
    public static final String NO_TARANTOOL = "is only for Tarantool: remove it";
    public static final String S3_SECTION = "is required for S3, and only for it: name the bucket, or remove it";
    public static final String NEEDS_CREDENTIALS = "is required: name the Secret with the login";
    public static final String NEEDS_COOL_TO =
            "is required, since this DBMS has no cold tables: name a PostgreSQL, Greenplum or S3 Datasource";
    public static final String ONE_ENDPOINT = "S3 takes one endpoint: remove the others";
    public static final String NEEDS_CLUSTER =
            "several ClickHouse nodes need a cluster: set spec.clickhouse.cluster, or list one node";

    static final String HAS_DATABASES = "self.type.lowerAscii() in ['postgresql', 'greenplum', 'adp', 'adb']";
    static final String IS_DBMS =
            "self.type.lowerAscii() in ['postgresql', 'greenplum', 'clickhouse', 'tarantool', 'adp', 'adb', 'adqm', 'adg']";
    static final String IS_S3 = "self.type.lowerAscii() == 's3'";
    static final String IS_CLICKHOUSE = "self.type.lowerAscii() in ['clickhouse', 'adqm']";
}
