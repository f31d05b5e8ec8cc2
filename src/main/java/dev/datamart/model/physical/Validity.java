package dev.datamart.model.physical;

import dev.datamart.model.Shape;
import java.util.List;

/**
 * The three columns that {@code t_versions} has beside the declared ones. They give way to a declared column of the same name.
 *
 * @param prefix the underscores that all three start with
 */
public record Validity(String prefix) {
    public static Validity of(Shape shape) {
        Validity names = new Validity("");
        while (names.all().stream().anyMatch(shape.columnNames()::contains)) {
            names = new Validity(names.prefix + "_");
        }
        return names;
    }

    public String from() {
        return prefix + "valid_from";
    }

    public String to() {
        return prefix + "valid_to";
    }

    public String current() {
        return prefix + "is_current";
    }

    public List<String> all() {
        return List.of(from(), to(), current());
    }
}
