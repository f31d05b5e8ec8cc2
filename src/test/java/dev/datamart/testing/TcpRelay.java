package dev.datamart.testing;

import dev.datamart.spi.connect.Endpoint;
import dev.datamart.support.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Forwards a loopback port to a test's server, and can stop forwarding without closing anything. */
public final class TcpRelay implements AutoCloseable {
    private final ServerSocket listener;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("relay"));
    private final AtomicLong answerBytesLeft = new AtomicLong(Long.MAX_VALUE);
    private volatile boolean frozen;
    private volatile int bytesPerSecond = Integer.MAX_VALUE;

    public TcpRelay(Endpoint target) throws IOException {
        this(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()), target);
    }

    /** With a listener that speaks TLS, it puts TLS in front of a server that has none. */
    public TcpRelay(ServerSocket listener, Endpoint target) {
        this.listener = listener;
        threads.execute(() -> accept(target));
    }

    public Endpoint endpoint() {
        return new Endpoint("127.0.0.1", listener.getLocalPort());
    }

    /** From now on bytes are swallowed, on old and new connections. */
    public void freeze() {
        frozen = true;
    }

    /** From now on the server seems to die once it has sent this many bytes. */
    public void cutAfter(long bytes) {
        answerBytesLeft.set(bytes);
    }

    /** Limits each direction of each connection. */
    public TcpRelay throttled(int limit) {
        bytesPerSecond = limit;
        return this;
    }

    private void accept(Endpoint target) {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(target.host(), target.port());
                sockets.addAll(List.of(client, server));
                threads.execute(() -> pump(client, server, new AtomicLong(Long.MAX_VALUE)));
                threads.execute(() -> pump(server, client, answerBytesLeft));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void pump(Socket from, Socket to, AtomicLong bytesLeft) {
        byte[] buffer = new byte[16_384];
        try {
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                if (!frozen) {
                    long allowed = Math.max(0, bytesLeft.getAndAdd(-length));
                    to.getOutputStream().write(buffer, 0, (int) Math.min(length, allowed));
                    if (allowed < length) {
                        to.shutdownOutput();
                        from.close();
                        return;
                    }
                    LockSupport.parkNanos(length * 1_000_000_000L / bytesPerSecond);
                }
            }
            if (!frozen) {
                to.shutdownOutput();
            }
        } catch (IOException closed) {
            // One side has gone.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
