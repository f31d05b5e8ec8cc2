package dev.datamart.operator;

import dev.datamart.converge.Job;
import dev.datamart.model.RetentionRule;
import dev.datamart.retention.RetentionRun;
import dev.datamart.retention.Tally;
import java.time.Instant;

/** Where one table's retention runs happen. */
interface RetentionRunner {
    /** Returns when the run has ended, or its observer has ended it. Throws {@link Obstacle} when it fails. */
    Tally run(Job job, RetentionRule rule, Instant began, RetentionRun.Observer observer);

    static RetentionRunner inProcess(Services services) {
        return (job, rule, began, observer) ->
                new RetentionRun(job, rule, services.installation(), services.locks(), observer).run(began);
    }
}
