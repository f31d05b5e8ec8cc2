package dev.datamart.model;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** When a retention rule runs, or a view is recomputed. */
public final class Schedule {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

    private Schedule() {}

    /** Returns the five fields with one space between them, or throws {@link IllegalArgumentException} with the fix. */
    public static String parse(String text) {
        String fields = text.strip().replaceAll("\\s+", " ");
        boolean comes;
        try {
            comes = ExecutionTime.forCron(PARSER.parse(fields).validate())
                    .nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC))
                    .isPresent();
        } catch (RuntimeException e) {
            // The parser answers some malformed fields with other exceptions than IllegalArgumentException.
            throw new IllegalArgumentException(
                    "'" + text + "' is not a schedule: write five cron fields"
                            + " (minute, hour, day, month, weekday), such as '30 2 * * *'",
                    e);
        }
        if (!comes) {
            throw new IllegalArgumentException("'" + text + "' never comes: name a day that exists");
        }
        return fields;
    }

    /** The first time after the given one. Counting from the last run makes any number of missed ones happen once. */
    public static Instant next(String schedule, Instant after) {
        return ExecutionTime.forCron(PARSER.parse(schedule))
                .nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
                .orElseThrow()
                .toInstant();
    }
}
