package dev.datamart.retention;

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

    /** The first time after the given one. Counting from the last run makes any number of missed ones happen once. */
    public static Instant next(String schedule, Instant after) {
        return ExecutionTime.forCron(PARSER.parse(schedule))
                .nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
                .orElseThrow()
                .toInstant();
    }
}
