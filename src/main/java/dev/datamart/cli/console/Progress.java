package dev.datamart.cli.console;

import dev.datamart.support.Words;

/** What a load is doing, on standard error. The bar is drawn only on a terminal, and erased at the end. */
public final class Progress implements AutoCloseable {
    private static final int WIDTH = 30;

    private final Terminal terminal;
    private int drawn;

    public Progress(Terminal terminal) {
        this.terminal = terminal;
    }

    /** A size of 0 is unknown. */
    public void show(String activity, long rows, long bytes, long size) {
        String count = Words.groupedCount(rows, "row");
        if (size == 0) {
            show(activity + " " + count);
        } else {
            long percent = Math.min(100, bytes * 100 / size);
            int filled = (int) (percent * WIDTH / 100);
            show(activity + " [" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + percent + "% " + count);
        }
    }

    public synchronized void show(String line) {
        if (terminal.errIsTerminal()) {
            terminal.err().print("\r" + line + " ".repeat(Math.max(0, drawn - line.length())));
            terminal.err().flush();
            drawn = line.length();
        }
    }

    /** Prints a line that is not erased, on a terminal or not. */
    public synchronized void say(String line) {
        close();
        terminal.err().println(line);
    }

    @Override
    public synchronized void close() {
        if (drawn > 0) {
            show("");
            terminal.err().print("\r");
            terminal.err().flush();
        }
    }
}
