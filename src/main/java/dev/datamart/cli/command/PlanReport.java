package dev.datamart.cli.command;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.datamart.api.status.HeldPlan;
import dev.datamart.cli.console.Terminal;
import dev.datamart.model.EntityId;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.Plan;
import dev.datamart.support.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/**
 * The plan of one entity. Its components are the fields of {@code -o json}.
 *
 * @param id null when there is nothing to approve
 * @param held whether the operator would wait for approval
 * @param changes in the table's own terms
 * @param work what would happen to the rows, beyond the steps
 * @param rows about how many the largest of its copies has
 * @param problems what keeps a plan from being made, or from running
 * @param notes why the operator would not run the steps although it could, and how a view syncs
 * @param columns the YAML of the columns that a view's query gives, where others are declared
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record PlanReport(
        String kind,
        String namespace,
        String name,
        @Nullable String id,
        boolean held,
        List<String> changes,
        List<String> work,
        long rows,
        List<ShownStep> steps,
        List<String> dependentViews,
        List<ShownProblem> problems,
        List<String> notes,
        @Nullable String columns) {

    /** Unlike a step of a status, it always has its list of hazards. */
    record ShownStep(String datasource, String statement, List<String> hazards) {
        static ShownStep of(Plan.Entry entry) {
            return new ShownStep(
                    entry.datasource(),
                    entry.step().text(),
                    entry.step().hazardKinds().stream().map(Hazard.Kind::label).toList());
        }
    }

    /** Has the reason that the resource's status would have. */
    record ShownProblem(String reason, String message) {}

    static PlanReport of(EntityId entity, HeldPlan plan) {
        List<ShownStep> steps = plan.steps().stream()
                .map(step -> new ShownStep(step.datasource(), step.statement(), step.hazards()))
                .toList();
        List<String> notes = plan.omittedSteps() == null
                ? List.of()
                : List.of(plan.omittedSteps() + " more steps do not fit in the status; datamart plan shows them all");
        return new PlanReport(
                entity.kind().label(),
                entity.namespace(),
                entity.name(),
                plan.id(),
                true,
                List.of(),
                List.of(),
                0,
                steps,
                plan.dependentViews(),
                List.of(),
                notes,
                null);
    }

    static PlanReport refused(EntityId entity, List<ShownProblem> problems, @Nullable String columns) {
        return new PlanReport(
                entity.kind().label(),
                entity.namespace(),
                entity.name(),
                null,
                false,
                List.of(),
                List.of(),
                0,
                List.of(),
                List.of(),
                problems,
                List.of(),
                columns);
    }

    boolean doesAnything() {
        return !steps.isEmpty() || !work.isEmpty();
    }

    String title() {
        return kind + " " + namespace + "/" + name;
    }

    String summary() {
        if (!problems.isEmpty()) {
            return "cannot be applied";
        }
        return !steps.isEmpty()
                ? "plan " + id + (held ? ", held for approval" : "")
                : work.isEmpty() ? "no changes" : "its rows change";
    }

    /** The hazards of all steps, and the rows that they concern. */
    Optional<String> stakes() {
        String hazards = steps.stream()
                .flatMap(step -> step.hazards().stream())
                .distinct()
                .collect(joining(", "));
        if (hazards.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(hazards + (rows == 0 ? "" : ", on about " + Words.groupedCount(rows, "row")));
    }

    void print(Terminal terminal) {
        PrintWriter out = terminal.out();
        out.println(terminal.styled(Ansi.Style.bold, title()) + ": " + summary());
        changes.forEach(change -> out.print(change.indent(2)));
        work.forEach(action -> out.println("  then " + action));
        stakes().ifPresent(stakes -> out.println("  " + terminal.styled(Ansi.Style.fg_red, stakes)));
        String datasource = "";
        for (ShownStep step : steps) {
            if (!step.datasource().equals(datasource)) {
                datasource = step.datasource();
                out.println("  on " + terminal.styled(Ansi.Style.fg_cyan, datasource));
            }
            if (!step.hazards().isEmpty()) {
                out.println("    " + terminal.styled(Ansi.Style.fg_red, "-- " + String.join(", ", step.hazards())));
            }
            out.print(step.statement().indent(4));
        }
        dependentViews.forEach(view -> out.println("  depends on it: " + view));
        notes.forEach(note -> out.println("  " + terminal.styled(Ansi.Style.fg_yellow, note)));
        problems.forEach(problem ->
                out.println("  " + terminal.styled(Ansi.Style.fg_red, problem.reason()) + ": " + problem.message()));
        if (columns != null) {
            out.println("  # The query gives these. Paste them into spec:");
            out.print(columns.indent(2));
        }
    }
}
