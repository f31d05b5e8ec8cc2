package dev.datamart.engine.s3;

import static dev.datamart.testing.Batches.upserts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.datamart.engine.memory.MemoryFixture;
import dev.datamart.error.EngineException;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.Endpoint;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.Tls;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/** The client against the sandbox's server. */
class S3BucketTest {
    private final EngineSettings settings = Lake.settings(Map.of("prefix", Spec.newSchema() + "/deep"));

    private EngineSettings as(Login login) {
        return Settings.with(settings, settings.endpoints(), login, Tls.PLAIN);
    }

    private static void assertRefused(EngineSettings settings, EngineException.Kind kind, String words) {
        try (S3Bucket bucket = new S3Bucket(settings)) {
            assertThatThrownBy(bucket::probe)
                    .isInstanceOfSatisfying(
                            EngineException.class,
                            failure -> assertThat(failure.kind())
                                    .as(failure.getMessage())
                                    .isEqualTo(kind))
                    .hasMessageContaining(words)
                    .hasMessageNotContaining(settings.login().password());
        }
    }

    @Test
    void eachMistakeIsNamed() {
        assertRefused(as(new Login("datamart", "wrong-key")), EngineException.Kind.LOGIN_FAILED, "refused the login");
        assertRefused(as(new Login("nobody", "wrong-key")), EngineException.Kind.LOGIN_FAILED, "refused the login");
        assertRefused(Lake.settings(Map.of("bucket", "absent")), EngineException.Kind.MISCONFIGURED, "no such bucket");
        assertRefused(
                Settings.with(
                        settings,
                        settings.endpoints(),
                        settings.login(),
                        new Tls(Tls.Mode.VERIFY_FULL, null, null, null)),
                EngineException.Kind.MISCONFIGURED,
                "does not offer TLS");
    }

    @Test
    void serverThatIgnoresConditionsIsRefused() throws IOException {
        HttpServer careless = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        careless.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            byte[] body = "<ListBucketResult/>".getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        careless.start();
        try {
            Endpoint endpoint = new Endpoint("127.0.0.1", careless.getAddress().getPort());
            assertRefused(
                    Settings.with(settings, List.of(endpoint), settings.login(), Tls.PLAIN),
                    EngineException.Kind.MISCONFIGURED,
                    "If-Match");
        } finally {
            careless.stop(0);
        }
    }

    /** The properties are the first link of the chain, so nothing else is asked. */
    @Test
    void withoutASecretTheIdentityOfTheProcessLogsIn() {
        System.setProperty("aws.accessKeyId", settings.login().username());
        System.setProperty("aws.secretAccessKey", settings.login().password());
        try (S3Bucket bucket = new S3Bucket(as(Login.OF_PROCESS))) {
            assertThat(bucket.probe().identity()).endsWith("/deep/");
            assertThat(bucket.keysEverUsed("")).isEmpty();
        } finally {
            System.clearProperty("aws.accessKeyId");
            System.clearProperty("aws.secretAccessKey");
        }
    }

    @Test
    void largeFileGoesInPartsAndComesBackWhole() {
        byte[] bytes = new byte[(64 << 20) + 1000];
        new Random(1).nextBytes(bytes);
        try (Engine engine = new S3Driver().open(settings)) {
            Lake lake = new Lake(engine);
            lake.put("a b+ё.csv", bytes);

            assertThat(Arrays.mismatch(lake.get("a b+ё.csv"), bytes)).isEqualTo(-1);
            assertThat(lake.store().list("a")).containsExactly(new ObjectStore.Entry("a b+ё.csv", bytes.length));
            lake.store().purge("a b+ё.csv");
        }
    }

    @Test
    void bucketWithVersioningKeepsNoVersionOfAnErasedFile() {
        String name = "versioned-" + Spec.newSchema();
        EngineSettings versioned = Lake.settings(Map.of("bucket", name));
        try (S3Client client = S3Clients.open(versioned);
                Engine engine = new S3Driver().open(versioned)) {
            client.createBucket(create -> create.bucket(name));
            client.putBucketVersioning(
                    put -> put.bucket(name).versioningConfiguration(on -> on.status(BucketVersioningStatus.ENABLED)));
            Mart mart = new Mart(
                    "test", Map.of("main", MemoryFixture.transactional().engine(), "lake", engine));
            Spec spec = Spec.logical("id BIGINT", "name VARCHAR").cooling("main", "lake");
            mart.ready(spec);
            Stream.of("1|a;2|a", "1|b;2|b").forEach(rows -> mart.write(spec, Operation.Mode.MERGE, upserts(rows)));
            mart.retain(spec, Instant.now().plus(Duration.ofDays(91)), soFar -> true);

            mart.write(spec, Operation.Mode.ERASE, List.of(new TextRow(Arrays.asList("1", null), true)));

            assertThat(new Lake(engine).versions(spec, "sales_history_main"))
                    .extracting(TextVersion::values)
                    .containsExactly(List.of("2", "a"));
            assertThat(client.listObjectVersions(
                                    list -> list.bucket(name).prefix(spec.schema() + "/sales_history_main/0"))
                            .versions())
                    .hasSize(1);
        }
    }
}
