package dev.datamart.cli.console;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Ends a command with a message for the person who ran it, and no stack trace. */
public final class CommandException extends RuntimeException {
    /** A message may quote the input, so the operator is told only what is known not to. */
    private String withoutValues = "the command refused its input or options; its output says why";

    public CommandException(String message) {
        super(message);
    }

    public CommandException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** For a message that quotes nothing of the input. */
    public static CommandException plain(String message) {
        return new CommandException(message).reportedAs(message);
    }

    public CommandException reportedAs(String reason) {
        withoutValues = reason;
        return this;
    }

    /** Says why a command gave up, in words that may go into the cluster's logs and events. */
    public static String withoutValues(RuntimeException failure) {
        if (failure instanceof CommandException known) {
            return known.withoutValues;
        }
        if (failure instanceof BlockedException blocked) {
            Problem problem = blocked.problem();
            return problem.reason().isNeverAboutRows()
                    ? problem.toString()
                    : new Problem(
                                    problem.datasource(),
                                    problem.reason(),
                                    problem.reason().label() + "; the command's output says why")
                            .toString();
        }
        return failure.getClass().getSimpleName() + "; the command's output says why";
    }

    public static CommandException at(String file, long line, String problem, @Nullable Throwable cause) {
        return new CommandException(file + ":" + line + ": " + problem, cause);
    }

    /** Says why a file cannot be used. */
    public static String why(Exception cause) {
        return cause instanceof NoSuchFileException
                ? "no such file or directory"
                : cause instanceof AccessDeniedException
                        ? "permission denied"
                        : requireNonNullElse(cause.getMessage(), "it ends too early");
    }

    public static CommandException unreadable(String file, Exception cause) {
        String why = why(cause);
        return new CommandException("cannot read " + file + ": " + why, cause)
                .reportedAs("cannot read " + file + (cause instanceof FileSystemException ? ": " + why : ""));
    }
}
