package dev.datamart.cli.command;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Plans as a comment on a pull request. Whatever a user or a server wrote stands in a code block that it cannot end. */
final class PlanMarkdown {
    private static final Pattern BACKTICKS = Pattern.compile("`+");

    private PlanMarkdown() {}

    static String of(List<PlanReport> plans, String totals) {
        return "**" + totals + "**\n"
                + plans.stream()
                        .filter(plan -> plan.doesAnything() || !plan.problems().isEmpty())
                        .map(PlanMarkdown::of)
                        .collect(joining());
    }

    private static String of(PlanReport plan) {
        StringBuilder text =
                new StringBuilder("\n### `" + plan.title().replaceAll("[`\\v]", " ") + "`: " + plan.summary() + "\n");
        text.append(block(
                "diff",
                Stream.concat(plan.changes().stream(), plan.work().stream().map(action -> "! then " + action))));
        plan.stakes().ifPresent(stakes -> text.append("\n**").append(stakes).append("**\n"));
        text.append(block(
                "text",
                Stream.of(
                                plan.problems().stream().map(problem -> problem.reason() + ": " + problem.message()),
                                plan.dependentViews().stream().map(view -> "depends on it: " + view),
                                plan.notes().stream())
                        .flatMap(lines -> lines)));
        text.append(block("yaml", Stream.ofNullable(plan.columns()).map(String::strip)));
        if (!plan.steps().isEmpty()) {
            text.append("\n<details><summary>Statements</summary>\n")
                    .append(block(
                            "sql",
                            plan.steps().stream()
                                    .map(step -> "-- on " + step.datasource()
                                            + step.hazards().stream()
                                                    .map(hazard -> ", " + hazard)
                                                    .collect(joining()) + "\n" + step.statement())))
                    .append("\n</details>\n");
        }
        return text.toString();
    }

    private static String block(String language, Stream<String> lines) {
        String text = lines.collect(joining("\n"));
        String fence = "`"
                .repeat(BACKTICKS
                        .matcher(text)
                        .results()
                        .mapToInt(run -> run.group().length() + 1)
                        .reduce(3, Math::max));
        return text.isEmpty() ? "" : "\n" + fence + language + "\n" + text + "\n" + fence + "\n";
    }
}
