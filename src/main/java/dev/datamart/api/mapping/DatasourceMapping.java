package dev.datamart.api.mapping;

import dev.datamart.api.spec.AccessSpec;
import dev.datamart.api.spec.ClickHouseSpec;
import dev.datamart.api.spec.CredentialsSpec;
import dev.datamart.api.spec.DatasourceSpec;
import dev.datamart.api.spec.S3Spec;
import dev.datamart.api.spec.TarantoolSpec;
import dev.datamart.api.spec.TlsMode;
import dev.datamart.api.spec.TlsSpec;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import dev.datamart.drivers.Drivers;
import dev.datamart.spi.Driver;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** From a Datasource's spec to its {@link DatasourceConfig}. */
public final class DatasourceMapping {

    private static final Field TLS = Field.SPEC.child("tls");

    private DatasourceMapping() {}

    public static DatasourceConfig toConfig(@Nullable String name, DatasourceSpec spec) {
        String defaultAlias = Syntax.fromResourceName(Field.NAME.resourceName(name));
        Driver driver = Field.SPEC.child("type").parsed(spec.type(), Limits.WORD, Drivers::named);
        Field login = Field.SPEC.child("credentials");
        login.check(spec.credentials() != null || isS3(driver), DatasourceSpec.NEEDS_CREDENTIALS);
        CredentialsSpec credentials =
                Objects.requireNonNullElse(spec.credentials(), new CredentialsSpec(null, null, null, null));
        TlsSpec tls = Objects.requireNonNullElse(spec.tls(), new TlsSpec(null, null, null));
        Map<String, String> options = new HashMap<>(clickhouse(driver, spec));
        options.putAll(tarantool(driver, spec.tarantool()));
        options.putAll(s3(driver, spec));
        RetentionMapping.toDefaultRule(Field.NAME.resourceName(name), spec.retention())
                .ifPresent(rule -> Field.SPEC
                        .child("retention")
                        .child("coolTo")
                        .check(
                                !rule.cools() || !rule.coolTo().equals(rule.datasource()) || driver.hasDatabases(),
                                DatasourceSpec.NEEDS_COOL_TO));
        return new DatasourceConfig(
                driver,
                endpoints(spec),
                database(driver, spec.database()),
                Syntax.fold(Field.SPEC
                        .child("alias")
                        .name(Objects.requireNonNullElse(spec.alias(), defaultAlias), Syntax.ALIAS)),
                prefix(driver, spec.prefix()),
                spec.credentials() == null ? null : login.child("secretName").resourceName(credentials.secretName()),
                credentials.commandSecretName() == null
                        ? null
                        : login.child("commandSecretName").resourceName(credentials.commandSecretName()),
                login.child("usernameKey")
                        .name(Objects.requireNonNullElse(credentials.usernameKey(), "username"), Syntax.KEY),
                login.child("passwordKey")
                        .name(Objects.requireNonNullElse(credentials.passwordKey(), "password"), Syntax.KEY),
                tlsMode(tls),
                tls.caSecretName() == null ? null : TLS.child("caSecretName").resourceName(tls.caSecretName()),
                tls.clientSecretName() == null
                        ? null
                        : TLS.child("clientSecretName").resourceName(tls.clientSecretName()),
                AccessSpec.toAccess(spec.access()),
                lockTimeout(spec),
                Field.SPEC
                        .child("maxConnections")
                        .number(
                                spec.maxConnections(),
                                Limits.MIN_CONNECTIONS,
                                Limits.MAX_CONNECTIONS,
                                DatasourceSpec.CONNECTIONS),
                options);
    }

    private static List<String> endpoints(DatasourceSpec spec) {
        Field field = Field.SPEC.child("endpoints");
        List<String> endpoints =
                field.names(spec.endpoints(), Limits.ENDPOINTS, (at, text) -> at.name(text, Syntax.ENDPOINT));
        field.check(!endpoints.isEmpty(), "is required: list at least one host or host:port");

        return endpoints;
    }

    private static String database(Driver driver, @Nullable String database) {
        Field field = Field.SPEC.child("database");
        field.check(
                driver.hasDatabases() == (database != null),
                database == null ? DatasourceSpec.NEEDS_DATABASE : DatasourceSpec.NO_DATABASE);
        return database == null ? "" : field.serverName(database);
    }

    private static String prefix(Driver driver, @Nullable String prefix) {
        Field field = Field.SPEC.child("prefix");
        field.check(prefix == null || !(driver.hasDatabases() || isS3(driver)), DatasourceSpec.NO_PREFIX);
        return prefix == null ? "" : Syntax.fold(field.name(prefix, Syntax.SCHEMA));
    }

    private static Map<String, String> clickhouse(Driver driver, DatasourceSpec spec) {
        Field field = Field.SPEC.child("clickhouse");
        boolean applies = driver.label().equals("ClickHouse");
        field.check(applies || spec.clickhouse() == null, DatasourceSpec.NO_CLICKHOUSE);
        ClickHouseSpec own = Objects.requireNonNullElse(spec.clickhouse(), new ClickHouseSpec(null, null, null));
        Map<String, String> options = new HashMap<>();
        if (own.cluster() != null) {
            options.put("cluster", field.child("cluster").name(own.cluster(), Syntax.KEY));
        } else if (applies) {
            Field.SPEC.child("endpoints").check(endpoints(spec).size() == 1, DatasourceSpec.NEEDS_CLUSTER);
        }
        if (own.replicated() != null) {
            options.put("replicated", own.replicated().toString());
        }
        if (own.keeperPath() != null) {
            options.put("keeperPath", field.child("keeperPath").name(own.keeperPath(), Syntax.KEEPER_PATH));
        }
        return options;
    }

    private static Map<String, String> tarantool(Driver driver, @Nullable TarantoolSpec own) {
        Field field = Field.SPEC.child("tarantool");
        field.check(own == null || driver.label().equals("Tarantool"), DatasourceSpec.NO_TARANTOOL);
        if (own == null || own.bucketCount() == null) {
            return Map.of();
        }
        int buckets = field.child("bucketCount").number(own.bucketCount(), 1, Limits.BUCKETS, TarantoolSpec.BUCKETS);
        return Map.of("bucketCount", Integer.toString(buckets));
    }

    private static boolean isS3(Driver driver) {
        return driver.label().equals("S3");
    }

    private static Map<String, String> s3(Driver driver, DatasourceSpec spec) {
        Field field = Field.SPEC.child("s3");
        S3Spec own = spec.s3();
        field.check((own != null) == isS3(driver), DatasourceSpec.S3_SECTION);
        Map<String, String> options = new HashMap<>();
        if (own != null) {
            Field.SPEC.child("endpoints").check(endpoints(spec).size() == 1, DatasourceSpec.ONE_ENDPOINT);
            options.put("bucket", field.child("bucket").name(own.bucket(), Syntax.KEY));
            if (own.prefix() != null) {
                options.put("prefix", field.child("prefix").name(own.prefix(), Syntax.DIRECTORY));
            }
            if (own.region() != null) {
                options.put("region", field.child("region").name(own.region(), Syntax.KEY));
            }
        }
        return options;
    }

    private static TlsMode tlsMode(TlsSpec tls) {
        TlsMode mode = TLS.child("mode").choice(tls.mode(), TlsMode.VERIFY_FULL);
        TLS.child("caSecretName").check(tls.caSecretName() == null || mode == TlsMode.VERIFY_FULL, TlsSpec.UNUSED_CA);
        TLS.child("clientSecretName")
                .check(tls.clientSecretName() == null || mode != TlsMode.DISABLE, TlsSpec.UNUSED_CLIENT);
        return mode;
    }

    private static Duration lockTimeout(DatasourceSpec spec) {
        Field field = Field.SPEC.child("lockTimeout");
        Duration timeout = field.parsed(
                Objects.requireNonNullElse(spec.lockTimeout(), DatasourceSpec.LOCK_TIMEOUT),
                Limits.WORD,
                Durations::parse);
        // PostgreSQL takes a timeout of 0 ms as none at all.
        field.check(
                timeout.toMillis() >= 1 && timeout.compareTo(Duration.ofHours(1)) <= 0,
                "is out of range: use 1ms to 1h");
        return timeout;
    }
}
