package dev.datamart.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.cli.console.Terminal;
import dev.datamart.cli.manifest.Document;
import dev.datamart.cli.manifest.ManifestFiles;
import dev.datamart.cli.manifest.Manifests;
import dev.datamart.cli.manifest.ResourceJson;
import dev.datamart.model.Entity;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Help.Ansi;

/** One finished run of the command. */
public record Run(int status, String out, String err) {
    public static Run of(String stdin, String... args) {
        return of(stdin.getBytes(UTF_8), false, args);
    }

    public static Run of(byte[] stdin, boolean onTerminal, String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(stdin),
                new PrintWriter(out, false, UTF_8),
                out,
                new PrintWriter(err),
                onTerminal,
                onTerminal,
                onTerminal ? Ansi.ON : Ansi.OFF);
        return new Run(Datamart.run(terminal, args), out.toString(UTF_8), err.toString());
    }

    /** Runs a program that writes little to standard error. */
    static Run process(String stdin, Map<String, String> environment, String... command) {
        try {
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().keySet().removeIf(name -> name.startsWith("KUBE") || name.endsWith("_OPTIONS"));
            builder.environment().putAll(environment);
            Process process = builder.start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(stdin.getBytes(UTF_8));
            }
            String out = new String(process.getInputStream().readAllBytes(), UTF_8);
            String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
            return new Run(process.onExit().join().exitValue(), out, err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Document> documents(String text) {
        return ManifestFiles.read(List.of("-"), false, new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    static List<Entity> entities(String text) {
        return new Manifests(documents(text), null, "default")
                .entities().stream().map(Manifests.Declared::entity).toList();
    }

    public Run expect(int expected) {
        assertThat(status).as(out + err).isEqualTo(expected);
        assertThat(err).doesNotContain("\tat ");
        return this;
    }

    JsonNode json() {
        try {
            return ResourceJson.MAPPER.readTree(out);
        } catch (JsonProcessingException e) {
            throw new AssertionError(out, e);
        }
    }
}
