package dev.datamart.cli;

import static java.util.stream.Collectors.joining;

import dev.datamart.api.GeneratedFilesTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;

/** Keeps docs/reference/commands.md equal to what the commands say of themselves. */
class CommandsPageTest {

    @Test
    void committedPageIsCurrent() throws IOException {
        String sections = Stream.of(Datamart.class.getAnnotation(Command.class).subcommands())
                .map(type -> type.getAnnotation(Command.class).name())
                .map(name -> "\n## " + name + "\n\n" + help(name, "--help"))
                .collect(joining());

        GeneratedFilesTest.assertCurrent(
                Path.of("docs/reference/commands.md"),
                "# The datamart command\n\n<!-- Generated from the commands' help by `" + GeneratedFilesTest.COMMAND
                        + "`. -->\n\n" + help("--help") + sections);
    }

    private static String help(String... arguments) {
        return "```text\n" + Run.of("", arguments).expect(0).out().replaceAll("(?m) +$", "") + "```\n";
    }
}
