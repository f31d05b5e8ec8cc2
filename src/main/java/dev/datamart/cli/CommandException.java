package dev.datamart.cli;

/** Ends a command with a message for the person who ran it, and no stack trace. */
final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CommandException(String message) {
        super(message);
    }

    static CommandException at(String file, long line, String problem) {
        return new CommandException(file + ":" + line + ": " + problem);
    }
}
