package dev.datamart.support;

import java.io.InputStream;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Guards a statement that may rightly run for hours, and so cannot have a read timeout. Whenever no data has moved for a
 * while, it asks the server about the statement on another connection, and gives the statement up if there is no answer.
 */
public final class Watchdog implements AutoCloseable {
    private static final int INTERVAL_SECONDS = 5;

    /** Two minutes, in which the network's buffers drain even over a slow link. After that the result counts as lost. */
    private static final int IDLE_PROBES = 24;

    private static final ScheduledExecutorService TIMER =
            Executors.newSingleThreadScheduledExecutor(Threads.named("watchdog"));
    private static final ExecutorService PROBES = Threads.unbounded("watchdog-probe");

    /** What a server says of a statement. */
    public enum Answer {
        WORKING,
        /** It has finished the statement, or not begun it. The data may be on its way. */
        IDLE,
        NONE
    }

    private final AtomicBoolean probing = new AtomicBoolean();
    private final ScheduledFuture<?> schedule;
    private volatile boolean moved;
    private volatile boolean excluded;
    private volatile boolean closed;
    private int idleProbes;

    /** The probe must end within the connect timeout. */
    public Watchdog(Supplier<Answer> probe, Runnable abort) {
        schedule = TIMER.scheduleWithFixedDelay(
                () -> {
                    if (probing.compareAndSet(false, true)) {
                        PROBES.execute(() -> check(probe, abort));
                    }
                },
                INTERVAL_SECONDS,
                INTERVAL_SECONDS,
                TimeUnit.SECONDS);
    }

    /** Data has moved. */
    public void progress() {
        moved = true;
    }

    /** Runs the client's own work on data that has come. The server is not blamed for the time that this takes. */
    public void excluding(Runnable work) {
        excluded = true;
        try {
            work.run();
        } finally {
            moved = true;
            excluded = false;
        }
    }

    /** Counts each read from the stream as progress. */
    public InputStream metered(InputStream in) {
        return new ProxyInputStream(in) {
            @Override
            protected void afterRead(int bytes) {
                progress();
            }
        };
    }

    private void check(Supplier<Answer> probe, Runnable abort) {
        try {
            Answer answer = moved || excluded ? Answer.WORKING : probe.get();
            boolean progressed = moved || excluded;
            moved = false;
            idleProbes = answer == Answer.IDLE && !progressed ? idleProbes + 1 : 0;
            if (!closed && !progressed && (answer == Answer.NONE || idleProbes > IDLE_PROBES)) {
                abort.run();
            }
        } finally {
            probing.set(false);
        }
    }

    @Override
    public void close() {
        closed = true;
        schedule.cancel(false);
    }
}
