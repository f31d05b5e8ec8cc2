package dev.datamart.cli;

/** Work to do if Ctrl-C or SIGTERM ends the process before this is closed. */
final class Shutdown implements AutoCloseable {
    private final Thread hook;

    Shutdown(Runnable work) {
        hook = new Thread(work, "shutdown");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    static boolean hasBegun() {
        return !withdraw(new Thread(() -> {}));
    }

    @Override
    public void close() {
        withdraw(hook);
    }

    private static boolean withdraw(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
            return true;
        } catch (IllegalStateException tooLate) {
            return false;
        }
    }
}
