package dev.datamart.cli.console;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.datamart.cli.manifest.ResourceJson;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The option {@code -o}. */
public final class Output {
    /** The text of {@code import} is YAML. */
    enum Format {
        TEXT,
        JSON,
        MARKDOWN
    }

    private Format format = Format.TEXT;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    CommandLine.Model.CommandSpec command = CommandLine.Model.CommandSpec.create();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (default) or json; for plan also markdown.")
    void format(Format chosen) {
        if (chosen == Format.MARKDOWN && !command.name().equals("plan")) {
            throw new CommandLine.ParameterException(
                    command.commandLine(), "-o markdown is only for plan; use text or json");
        }
        format = chosen;
    }

    public boolean isMarkdown() {
        return format == Format.MARKDOWN;
    }

    public boolean isJson() {
        return format == Format.JSON;
    }

    /** Prints the result as JSON if that was asked for, and otherwise runs {@code asText}. */
    public void print(Terminal terminal, Object result, Consumer<Terminal> asText) {
        if (isJson()) {
            terminal.out().println(json(result));
        } else {
            asText.accept(terminal);
        }
    }

    private static String json(Object value) {
        DefaultPrettyPrinter layout = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                        .withArrayEmptySeparator(""))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        try {
            return ResourceJson.MAPPER.writer(layout).writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
