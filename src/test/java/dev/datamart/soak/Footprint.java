package dev.datamart.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What an operator holds while it has nothing to do but sweep. */
record Footprint(int connections, int threads, long heapMegabytes) {
    static Footprint now() throws IOException {
        String pid = Sandbox.shared().server("operator").extra("pid");
        Process collection = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(), pid, "GC.run")
                .start();
        assertThat(collection.onExit().join().exitValue()).isZero();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc", pid, "fd"))) {
            return new Footprint(
                    (int) descriptors.filter(Footprint::isSocket).count(),
                    (int) RunningOperator.metric("jvm_threads_live_threads"),
                    (long) RunningOperator.metric("jvm_gc_live_data_size_bytes") >> 20);
        }
    }

    /** Pools are as full as chance left them, and classes are loaded as they are first needed. */
    boolean isNear(Footprint start) {
        return connections <= start.connections + 8
                && threads <= start.threads + 8
                && heapMegabytes <= start.heapMegabytes + 8;
    }

    private static boolean isSocket(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
