package dev.datamart.cli.command;

import dev.datamart.api.validation.Choices;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Input;
import dev.datamart.ingest.RowMeaning.Purpose;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One table of a load.
 *
 * @param file null for the query of {@code --query}
 */
record LoadArgument(String table, Mode mode, @Nullable String file) {

    /** What the rows mean. */
    enum Mode {
        MERGE(null, Purpose.UPSERT),
        REPLACE("Replace", Purpose.UPSERT),
        PATCH("Patch", Purpose.PATCH),
        DELETE(null, Purpose.DELETE),
        HISTORY("History", Purpose.UPSERT);

        /** The operation's mode; null for its default. */
        final @Nullable String ofOperation;

        final Purpose purpose;

        Mode(@Nullable String ofOperation, Purpose purpose) {
            this.ofOperation = ofOperation;
            this.purpose = purpose;
        }
    }

    /** Takes {@code TABLE [FILE]}, or any number of {@code TABLE[:MODE]=FILE}. No resource has an equals sign in its name. */
    static List<LoadArgument> parse(List<String> words, Mode byDefault) {
        if (!isList(words)) {
            if (words.size() > 2) {
                throw new CommandException("give TABLE FILE, or TABLE=FILE for each of several tables");
            }
            return List.of(new LoadArgument(words.get(0), byDefault, words.size() == 2 ? words.get(1) : null));
        }
        List<LoadArgument> all =
                words.stream().map(word -> pair(word, byDefault)).toList();
        if (all.stream().filter(each -> Input.STANDARD_INPUT.equals(each.file)).count() > 1) {
            throw new CommandException("only one table can be read from standard input");
        }
        return all;
    }

    static boolean isList(List<String> words) {
        return words.get(0).contains("=");
    }

    private static LoadArgument pair(String word, Mode byDefault) {
        Matcher parts =
                Pattern.compile("([^:=]+)(?::([^=]*))?=(.+)", Pattern.DOTALL).matcher(word);
        if (!parts.matches()) {
            throw new CommandException("'" + word + "' is not TABLE=FILE");
        }
        Mode mode = parts.group(2) == null
                ? byDefault
                : Choices.find(Mode.class, StringUtils.capitalize(parts.group(2)))
                        .filter(found -> found != Mode.HISTORY)
                        .orElseThrow(() -> new CommandException(
                                "'" + parts.group(2) + "' in " + word + " is not merge, replace, patch or delete"));
        return new LoadArgument(parts.group(1), mode, parts.group(3));
    }
}
