package dev.datamart.schema.importer;

import dev.datamart.model.physical.SystemColumns;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Makes names that a manifest takes from those of a source: {@code Price (EUR)} and {@code priceEur} become {@code price_eur}. */
public final class PlainNames {
    /** It leaves room for a number within the 63 characters of an identifier. */
    private static final int LONGEST = 58;

    private PlainNames() {}

    /** Returns empty for a name in another script, or one of punctuation alone. */
    public static Optional<String> of(String name) {
        String bare = Normalizer.normalize(name, Normalizer.Form.NFKD).replaceAll("\\p{M}", "");
        String words = bare.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "_")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "_")
                .replaceAll("^_|_$", "")
                .replaceFirst("^(?=\\d)", "n");
        boolean foreign = bare.codePoints().filter(Character::isLetter).allMatch(letter -> letter > 'z')
                && bare.codePoints().anyMatch(Character::isLetter);
        return Optional.of(words.substring(0, Math.min(words.length(), LONGEST)))
                .filter(plain -> !plain.isEmpty() && !foreign);
    }

    /** Returns a different column name for each, and none that the layout keeps for itself. */
    public static List<String> ofColumns(List<String> names) {
        List<String> columns = new ArrayList<>();
        for (String name : names) {
            String plain = of(name).orElse("column_" + (columns.size() + 1));
            String free = SystemColumns.RESERVED.contains(plain) ? plain + "_" : plain;
            for (int n = 2; columns.contains(free); n++) {
                free = plain + "_" + n;
            }
            columns.add(free);
        }
        return columns;
    }
}
