package dev.datamart.cli.command;

import dev.datamart.api.validation.Durations;
import dev.datamart.cli.console.CommandException;
import java.time.Duration;

/** How far before its cursor an extract starts. */
sealed interface Lookback {
    /** For a cursor that is a number. */
    record Count(long amount) implements Lookback {}

    /** For a cursor that is a date or a timestamp. */
    record Time(Duration amount) implements Lookback {}

    static Lookback parse(String text) {
        try {
            return text.matches("\\d{1,18}") ? new Count(Long.parseLong(text)) : new Time(Durations.parse(text));
        } catch (IllegalArgumentException e) {
            throw new CommandException("--lookback: " + e.getMessage() + ", or a whole number", e);
        }
    }
}
