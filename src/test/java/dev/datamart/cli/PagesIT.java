package dev.datamart.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the tutorial and the recipes: each {@code sh} block as a script, and each command of a {@code console} block, which must
 * print what the page shows. There a line of {@code …} stands for any lines.
 */
@NeedsSandbox
class PagesIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(sh|console)\n(.*?)```");
    private static final Pattern COMMAND_AND_OUTPUT = Pattern.compile("(?m)^\\$ (.*)\n((?:(?!\\$ ).*\n)*)");
    private static final Pattern CN_PLAN_ID_OR_TIME =
            Pattern.compile("\\b(\\d{16}|[0-9a-f]{12}|\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}Z)\\b");
    /** What only a slow run prints. */
    private static final Pattern PROGRESS = Pattern.compile("WriteOperation \\S+ is ");

    private final Namespace namespace = new Namespace();
    private final Sandbox sandbox = Sandbox.shared();

    @TempDir
    Path directory;

    private String exports = "";

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    @Test
    void tutorialPrintsWhatItShows() throws IOException {
        run("docs/tutorial.md");
        assertThat(sandbox.sql("adp", "SELECT email FROM " + namespace.name() + ".customers_actual"))
                .as("the page has run to its erasure")
                .isEqualToIgnoringWhitespace("rui@example.com");
    }

    @Test
    void recipesPrintWhatTheyShow() throws IOException {
        run("docs/tasks/recipes.md");
        assertThat(sandbox.sql("adp", "SELECT sum(id) FROM " + namespace.name() + ".lines"))
                .as("the page has run to its batch of changes")
                .isEqualToIgnoringWhitespace("9");
    }

    private void run(String file) throws IOException {
        String page = Files.readString(Path.of(file)).replaceAll("\\bshop\\b", namespace.name());
        List<MatchResult> blocks = BLOCK.matcher(page).results().toList();
        assertThat(blocks.get(0).group(2)).startsWith("hack/sandbox up\n");
        standInForSandboxUp();

        for (MatchResult block : blocks.subList(1, blocks.size())) {
            if (block.group(1).equals("sh")) {
                shell(block.group(2)).expect(0);
            } else {
                COMMAND_AND_OUTPUT
                        .matcher(block.group(2))
                        .results()
                        .forEach(step -> check(step.group(1), step.group(2)));
            }
        }
    }

    /** The shared servers, in this test's namespace. */
    private void standInForSandboxUp() {
        List.of("adp", "adp-cold", "adqm", "adg").forEach(sandbox::server);
        exports = shell("\"$HACK/sandbox\" env " + namespace.name()).expect(0).out()
                + "export KUBECACHEDIR=\"$PWD/cache\"\n";
    }

    private void check(String command, String shown) {
        String expected = Stream.of(comparable(shown).split("(?m)^…$\n?", -1))
                .map(Pattern::quote)
                .collect(joining(".*", "(?s)", ""));
        Runnable attempt = () -> {
            Run run = command.startsWith("datamart ") ? datamart(command) : shell(command);
            run.expect(command.startsWith("datamart plan ") ? 2 : 0);
            assertThat(comparable(run.err() + run.out())).as(command).matches(expected);
        };
        if (command.startsWith("sandbox sql ")) {
            // The view follows a commit sooner than a reader types, but not than a test does.
            Namespace.eventually().untilAsserted(attempt::run);
        } else {
            attempt.run();
        }
    }

    private String comparable(String output) {
        return CN_PLAN_ID_OR_TIME
                .matcher(output)
                .replaceAll("#")
                // The catalog's estimate may not have caught up with the load.
                .replaceAll(", on about \\d+ rows?", "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !PROGRESS.matcher(line).lookingAt())
                .map(line -> line + "\n")
                .collect(joining());
    }

    /** The shell expands the words, and this JVM runs them, since starting one for each would double the time. */
    private Run datamart(String command) {
        Stream<String> words = shell("printf '%s\\n' " + command + " --kubeconfig \"$KUBECONFIG\"")
                .expect(0)
                .out()
                .lines()
                .skip(1);
        return Run.of("", words.map(this::withAbsolutePath).toArray(String[]::new));
    }

    /** A word may be {@code FILE} or {@code TABLE=FILE}, the latter also with an at sign. A file of rejects is yet to be made. */
    private String withAbsolutePath(String word) {
        int start = Math.max(word.indexOf('='), word.indexOf('@')) + 1;
        Path file = directory.resolve(word.substring(start));
        return Files.isRegularFile(file) || word.endsWith(".jsonl") ? word.substring(0, start) + file : word;
    }

    private Run shell(String script) {
        return Run.process(
                "",
                Map.of(
                        "DATAMART_SANDBOX", sandbox.stateDir().toString(),
                        "HACK", Path.of("hack").toAbsolutePath().toString(),
                        "WORK", directory.toString()),
                "bash",
                "-ec",
                "cd \"$WORK\"\n" + exports + script);
    }
}
