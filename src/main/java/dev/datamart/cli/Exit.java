package dev.datamart.cli;

/** The exit statuses of every command. */
final class Exit {
    static final int SUCCESS = 0;
    static final int ERROR = 1;
    static final int DIFFERENCES = 2;

    private Exit() {}
}
