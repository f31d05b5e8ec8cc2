package dev.datamart.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/**
 * Where a command reads and writes.
 *
 * @param bytes standard output too, for rows
 * @param interactive whether standard input and output are a terminal, so that a question can be asked
 * @param errIsTerminal whether standard error is a terminal
 */
public record Terminal(
        InputStream in,
        PrintWriter out,
        OutputStream bytes,
        PrintWriter err,
        boolean interactive,
        boolean errIsTerminal,
        Ansi ansi) {
    /** Always UTF-8: under the C locale of a build server, Java would print other letters as question marks. */
    public static Terminal ofProcess() {
        return new Terminal(
                System.in,
                new PrintWriter(new OutputStreamWriter(System.out, UTF_8)),
                new FileOutputStream(FileDescriptor.out),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                isTerminal(System.console()),
                // Java cannot tell, so bin/datamart does.
                Boolean.getBoolean("datamart.errIsTerminal"),
                Ansi.AUTO);
    }

    /** Java 22 to 24 have a console even in a pipe, and tell the two apart by a method that Java 17 lacks. */
    private static boolean isTerminal(@Nullable Console console) {
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }

    /** Never reads the text as markup, since it may be a user's. */
    public String styled(Ansi.Style style, String text) {
        return ansi.enabled() ? style.on() + text + Ansi.Style.reset.on() : text;
    }

    /** For a command that must not act unasked. Throws {@link CommandException} unless the answer is yes. */
    public void requireConsent(String question) {
        if (!interactive) {
            throw new CommandException("nothing was written; there is no terminal on which to ask, so give --yes");
        }
        if (!confirms(question)) {
            throw new CommandException("nothing was written");
        }
    }

    public boolean confirms(String question) {
        out.flush();
        err.print(question + " [y/N] ");
        err.flush();
        try {
            String answer = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
            return answer != null && answer.strip().matches("(?i)y|yes");
        } catch (IOException e) {
            throw new CommandException("cannot read the answer: " + e.getMessage(), e);
        }
    }
}
