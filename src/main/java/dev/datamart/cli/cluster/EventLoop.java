package dev.datamart.cli.cluster;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/**
 * The thread under the Kubernetes client. The client would stop its own without waiting, and the JVM delays its exit by
 * 0.3 s for a thread that still polls a socket.
 */
final class EventLoop implements AutoCloseable {
    static {
        // Names resolve as they do for the machine's other programs.
        System.setProperty("vertx.disableDnsResolver", "true");
    }

    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                    new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));

    HttpClient.Factory httpClients() {
        return new VertxHttpClientFactory(vertx);
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
