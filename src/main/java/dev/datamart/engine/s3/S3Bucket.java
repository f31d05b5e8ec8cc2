package dev.datamart.engine.s3;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.cli.manifest.Document;
import dev.datamart.error.EngineException;
import dev.datamart.error.EngineException.Kind;
import dev.datamart.spi.Server;
import dev.datamart.spi.connect.ConnectionFailures;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.support.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.commons.io.input.BoundedInputStream;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** One prefix of a bucket, through the AWS client. */
final class S3Bucket implements ObjectStore, Server, AutoCloseable {
    private static final long PART_BYTES = 64L << 20;
    private static final int MAX_PARTS = 10_000;

    private record Version(String key, String id) {}

    private final EngineSettings settings;
    private final S3Client client;
    private final String bucket;
    private final String prefix;
    private volatile boolean checked;
    private volatile boolean closed;

    S3Bucket(EngineSettings settings) {
        this.settings = settings;
        this.bucket = settings.options().getOrDefault("bucket", "");
        this.prefix = Optional.ofNullable(settings.options().get("prefix"))
                .map(path -> path + "/")
                .orElse("");
        this.client = S3Clients.open(settings);
    }

    @Override
    public String name() {
        return settings.endpoints().get(0).toString();
    }

    /** Tries conditional writes once, since a server that ignores them would let two processes undo each other's work. */
    @Override
    public ServerInfo probe() {
        ServerInfo info = probeAsClient();
        if (!checked) {
            String key = "_datamart/probe-" + UUID.randomUUID();
            boolean conditional = replace(key, Optional.empty(), "first")
                    && !replace(key, Optional.empty(), "second")
                    && !replace(key, Optional.of("\"" + "0".repeat(32) + "\""), "third")
                    && replace(key, read(key).map(Document::tag), "fourth");
            purge(key);
            if (!conditional) {
                throw new EngineException(
                        Kind.MISCONFIGURED,
                        "the server does not honour If-Match and If-None-Match in a PUT; use one that does");
            }
            checked = true;
        }
        return info;
    }

    @Override
    public ServerInfo probeAsClient() {
        call(
                "list",
                "",
                () -> client.listObjectsV2(list -> list.bucket(bucket)
                        .prefix(prefix)
                        .maxKeys(1)
                        .overrideConfiguration(request -> request.apiCallTimeout(EngineSettings.CONNECT_TIMEOUT))));
        return new ServerInfo("S3", settings.tls().label(), name() + " " + url(""), true, List.of());
    }

    @Override
    public String url(String key) {
        return "s3://" + bucket + "/" + prefix + key;
    }

    @Override
    public List<Entry> list(String start) {
        return call(
                "list",
                start,
                () ->
                        client
                                .listObjectsV2Paginator(
                                        list -> list.bucket(bucket).prefix(prefix + start))
                                .contents()
                                .stream()
                                .map(object -> new Entry(object.key().substring(prefix.length()), object.size()))
                                .sorted(Comparator.comparing(Entry::key))
                                .toList());
    }

    @Override
    public Optional<Document> read(String key) {
        return call("read", key, () -> {
            try {
                ResponseBytes<GetObjectResponse> object =
                        client.getObjectAsBytes(get -> get.bucket(bucket).key(prefix + key));
                return Optional.of(
                        new Document(object.asUtf8String(), object.response().eTag()));
            } catch (NoSuchKeyException missing) {
                return Optional.empty();
            }
        });
    }

    @Override
    public boolean replace(String key, Optional<String> tag, String text) {
        return call("write", key, () -> {
            try {
                client.putObject(
                        put -> put.bucket(bucket)
                                .key(prefix + key)
                                .ifMatch(tag.orElse(null))
                                .ifNoneMatch(tag.isPresent() ? null : "*"),
                        RequestBody.fromString(text));
                return true;
            } catch (S3Exception refused) {
                if (refused.statusCode() == HttpURLConnection.HTTP_PRECON_FAILED
                        || refused.statusCode() == HttpURLConnection.HTTP_CONFLICT
                        || refused instanceof NoSuchKeyException) {
                    return false;
                }
                throw refused;
            }
        });
    }

    @Override
    public boolean download(String key, FileChannel file) {
        return call("read", key, () -> {
            try (InputStream in = client.getObject(get -> get.bucket(bucket).key(prefix + key))) {
                in.transferTo(Channels.newOutputStream(file));
                return true;
            } catch (NoSuchKeyException missing) {
                return false;
            }
        });
    }

    @Override
    public void upload(String key, FileChannel file) {
        call(
                "write",
                key,
                () -> file.size() <= PART_BYTES
                        ? client.putObject(put -> put.bucket(bucket).key(prefix + key), body(file, 0, file.size()))
                        : uploadInParts(prefix + key, file));
    }

    private Object uploadInParts(String key, FileChannel file) throws IOException {
        long size = file.size();
        long partBytes = Math.max(PART_BYTES, size / MAX_PARTS + 1);
        String upload = client.createMultipartUpload(
                        create -> create.bucket(bucket).key(key))
                .uploadId();
        try {
            List<CompletedPart> parts = new ArrayList<>();
            for (long at = 0; at < size; at += partBytes) {
                int number = parts.size() + 1;
                String tag = client.uploadPart(
                                part -> part.bucket(bucket)
                                        .key(key)
                                        .uploadId(upload)
                                        .partNumber(number),
                                body(file, at, Math.min(partBytes, size - at)))
                        .eTag();
                parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
            }
            return client.completeMultipartUpload(
                    end -> end.bucket(bucket).key(key).uploadId(upload).multipartUpload(all -> all.parts(parts)));
        } catch (SdkException failure) {
            client.abortMultipartUpload(abort -> abort.bucket(bucket).key(key).uploadId(upload));
            throw failure;
        }
    }

    /** The client reads it again for a signature or a retry. */
    private static RequestBody body(FileChannel file, long start, long bytes) {
        return RequestBody.fromContentProvider(
                () -> {
                    try {
                        return BoundedInputStream.builder()
                                .setInputStream(Channels.newInputStream(file.position(start)))
                                .setMaxCount(bytes)
                                .setPropagateClose(false)
                                .get();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                bytes,
                "application/octet-stream");
    }

    @Override
    public List<String> keysEverUsed(String start) {
        return versions(start)
                .map(all -> all.stream().map(Version::key))
                .orElseGet(() -> list(start).stream().map(Entry::key))
                .distinct()
                .toList();
    }

    @Override
    public void purge(String key) {
        Stream<Optional<String>> ids = versions(key)
                .map(all -> all.stream()
                        .filter(version -> version.key().equals(key))
                        .map(version -> Optional.of(version.id())))
                .orElseGet(() -> Stream.of(Optional.empty()));
        ids.forEach(id -> call(
                "delete",
                key,
                () -> client.deleteObject(
                        delete -> delete.bucket(bucket).key(prefix + key).versionId(id.orElse(null)))));
    }

    /** Returns empty for a server that has no versioning. */
    private Optional<List<Version>> versions(String start) {
        return call("list the versions of", start, () -> {
            List<Version> found = new ArrayList<>();
            try {
                client.listObjectVersionsPaginator(list -> list.bucket(bucket).prefix(prefix + start))
                        .forEach(page -> {
                            page.versions()
                                    .forEach(one -> found.add(
                                            new Version(one.key().substring(prefix.length()), one.versionId())));
                            page.deleteMarkers()
                                    .forEach(one -> found.add(
                                            new Version(one.key().substring(prefix.length()), one.versionId())));
                        });
                return Optional.of(found);
            } catch (S3Exception refused) {
                if (refused.statusCode() == HttpURLConnection.HTTP_NOT_IMPLEMENTED) {
                    return Optional.empty();
                }
                throw refused;
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        client.close();
    }

    private interface Request<T> {
        T send() throws IOException;
    }

    private <T> T call(String verb, String key, Request<T> request) {
        try {
            return request.send();
        } catch (S3Exception refused) {
            throw refusal(verb + " " + url(key), refused);
        } catch (SdkException | IOException | UncheckedIOException | IllegalStateException failure) {
            throw closed ? ConnectionFailures.closed() : unreachable(failure);
        }
    }

    /** Gives only the server's code, since its message can have the access key, and differs from one request to the next. */
    private static EngineException refusal(String action, S3Exception refused) {
        String code = requireNonNullElse(refused.awsErrorDetails().errorCode(), "status " + refused.statusCode());
        return switch (code) {
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken" ->
                ConnectionFailures.loginRefused("");
            case "NoSuchBucket" ->
                new EngineException(Kind.MISCONFIGURED, "spec.s3.bucket: the server has no such bucket; create it");
            case "AuthorizationHeaderMalformed", "PermanentRedirect" ->
                new EngineException(
                        Kind.MISCONFIGURED,
                        "spec.s3.region: the bucket is in another region; correct this and spec.endpoints");
            default ->
                new EngineException(
                        refused.statusCode() == HttpURLConnection.HTTP_FORBIDDEN
                                ? Kind.PERMISSION_DENIED
                                : Kind.UNAVAILABLE,
                        "cannot " + action + ": " + code);
        };
    }

    private EngineException unreachable(Exception failure) {
        if (Causes.has(failure, SSLPeerUnverifiedException.class)) {
            return ConnectionFailures.tls(ConnectionFailures.WRONG_HOST, failure);
        }
        if (Causes.has(failure, GeneralSecurityException.class)) {
            return ConnectionFailures.tls(ConnectionFailures.UNTRUSTED, failure);
        }
        if (!checked && Causes.has(failure, SSLException.class)) {
            return ConnectionFailures.tls(ConnectionFailures.NO_TLS, failure);
        }
        return ConnectionFailures.unreachable(
                name(),
                ConnectionFailures.networkReason(failure)
                        .orElse(
                                failure instanceof ApiCallTimeoutException
                                        ? ConnectionFailures.SILENT
                                        : ConnectionFailures.LOST),
                failure);
    }
}
