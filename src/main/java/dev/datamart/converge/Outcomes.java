package dev.datamart.converge;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.Policy;
import dev.datamart.plan.Plan;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up one look at an entity. */
final class Outcomes {
    private Outcomes() {}

    static Outcome of(Job job, Planning planning, List<Problem> more, @Nullable Plan plan, Outcome.Work work) {
        List<Problem> problems = Stream.of(planning.refusals(), planning.unreachable(), more)
                .flatMap(List::stream)
                .toList();
        Set<String> names = new LinkedHashSet<>(planning.survey().datasources());
        if (planning.sites().stream().allMatch(site -> site.claim().applied() == null)) {
            // Until some datasource has the table, those that had the rows are remembered.
            job.memory().tables().keySet().stream()
                    .filter(name -> job.memory().lastCnOn(name) > 0)
                    .forEach(names::add);
        }
        List<Outcome.OnDatasource> datasources = names.stream()
                .map(name -> onDatasource(job, planning, name, problems))
                .filter(state -> job.entity().placedOn().contains(state.name())
                        || !state.tables().isEmpty())
                .toList();
        boolean owned = planning.unreachable().isEmpty()
                && planning.refusals().isEmpty()
                && !planning.observes()
                && planning.sites().stream()
                        .allMatch(site -> site.recordedClaim()
                                .filter(site.claim()::sameTenure)
                                .isPresent());
        List<Watch> watches = planning.survey().sites().stream()
                .map(site -> Watch.of(job.entity(), site))
                .toList();
        return new Outcome(
                problems,
                datasources,
                plan,
                work,
                owned,
                planning.sites().stream()
                        .anyMatch(
                                site -> !site.claim().operations().unfinished().isEmpty()),
                watches);
    }

    private static Outcome.OnDatasource onDatasource(Job job, Planning planning, String name, List<Problem> problems) {
        List<SitePlan> sites = planning.sites().stream()
                .filter(site -> site.datasource().equals(name))
                .toList();
        if (!planning.survey().datasources().contains(name)) {
            return Outcome.OnDatasource.notChecked(name, job.memory().tablesOn(name));
        }
        List<Problem> own = problems.stream()
                .filter(problem -> problem.datasource().equals(name))
                .distinct()
                .toList();
        boolean pending = sites.stream().anyMatch(site -> !site.steps().isEmpty());
        boolean drops = job.entity().policy().deletion() == Policy.Deletion.DELETE;

        // A table that is gone stays listed until it is back, since that is how its return is known to be a loss.
        Set<String> tables = new TreeSet<>(
                own.isEmpty() && !pending ? List.of() : job.memory().tablesOn(name));
        for (SitePlan site : sites) {
            site.site().catalog().structure().tableNames().stream()
                    .filter(table -> drops || site.site().desired().table(table).isPresent())
                    .forEach(tables::add);
        }
        Long lastCn = own.isEmpty()
                ? sites.stream()
                        .map(site -> site.claim().progress().lastCn())
                        .min(Long::compare)
                        .orElse(null)
                : null;
        String message = own.isEmpty()
                ? (pending ? "changes are waiting" : "matches the spec")
                : own.stream().map(Problem::message).collect(joining(". "));
        return new Outcome.OnDatasource(name, own.isEmpty() && !pending, message, List.copyOf(tables), lastCn);
    }
}
