package dev.datamart.converge;

import dev.datamart.engine.Applied;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Session;
import dev.datamart.model.Entity;
import dev.datamart.plan.Holdings;
import dev.datamart.plan.Step;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a plan on one node, under the entity's lock there. */
final class SiteWriter {
    private static final Logger LOG = LoggerFactory.getLogger(SiteWriter.class);

    private final SitePlan plan;
    private final Entity entity;
    private final Mandate mandate;
    private final PassListener listener;

    /** The node no longer shows what the plan was made from. */
    static final class Outdated extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    SiteWriter(SitePlan plan, Mandate mandate, PassListener listener) {
        this.mandate = mandate;
        this.plan = plan;
        this.entity = plan.entity();
        this.listener = listener;
    }

    /** Records a claim and runs nothing. */
    void record(Claim claim) {
        locked(session -> session.record(claim.by(mandate.actor())));
    }

    /** Runs all but the background steps. */
    void apply(Claim found, Applied applied) {
        Claim claim = found.by(mandate.actor());
        Holdings during = claim.holdings().during(plan.migration());
        Claim finished = claim.with(claim.holdings().after(plan.migration()), applied, false);
        List<Step> steps = plan.steps().stream()
                .filter(step -> step.mode() != Step.Mode.BACKGROUND)
                .toList();
        // Until the background steps are done the layout does not count as applied, or their absence would look like
        // drift.
        Applied partly = applied.partly();
        locked(session -> {
            if (!steps.isEmpty()) {
                session.record(claim.with(during, claim.applied(), true));
                steps.forEach(step -> run(session, step));
            }
            session.record(hasBackgroundSteps() ? claim.with(during, partly, false) : finished);
        });
    }

    boolean hasBackgroundSteps() {
        return plan.steps().stream().anyMatch(step -> step.mode() == Step.Mode.BACKGROUND);
    }

    /** The next look at the node records their result. */
    void runBackgroundSteps() {
        try (Session session = plan.site().node().lock(entity.schema(), entity.table())) {
            if (session.read()
                    .claim(entity.table())
                    .filter(plan.claim()::sameTenure)
                    .isEmpty()) {
                throw new Outdated();
            }
            plan.steps().stream()
                    .filter(step -> step.mode() == Step.Mode.BACKGROUND)
                    .forEach(step -> run(session, step));
            session.commit();
        }
    }

    /** Runs steps that leave the entity with nothing here, and forgets it. */
    void remove() {
        locked(session -> {
            plan.steps().forEach(step -> run(session, step));
            session.release();
        });
    }

    private void locked(Consumer<Session> work) {
        try (Session session = plan.site().node().lock(entity.schema(), entity.table())) {
            if (!plan.site().stillShows(entity.table(), session.read())) {
                throw new Outdated();
            }
            mandate.confirm();
            work.accept(session);
            session.commit();
        }
    }

    private void run(Session session, Step step) {
        mandate.confirm();
        listener.starting(plan.datasource(), step);
        long start = System.nanoTime();
        session.run(step);
        LOG.info(
                "{} on {} ({}): {}",
                entity.id(),
                plan.datasource(),
                plan.site().node().name(),
                step.statement().replaceAll("\\s*\\R\\s*", " "));
        listener.finished(plan.datasource(), Duration.ofNanos(System.nanoTime() - start));
    }
}
