package dev.datamart.model.physical;

import org.jspecify.annotations.Nullable;

/**
 * A column as one DBMS has it, or should have it. A layout and its catalog reader spell equal things equally.
 *
 * @param type the DBMS's name for the type, without nullability
 * @param defaultValue in the engine's own normal form; null also where the DBMS stores no defaults
 * @param comment empty when there is none, or where the DBMS stores none
 * @param check the name of the constraint that holds its declared rules, which tells them too; empty when it has none
 */
public record PhysicalColumn(
        String name,
        String type,
        boolean nullable,
        @Nullable String defaultValue,
        String comment,
        String check) {
    public PhysicalColumn(String name, String type, boolean nullable, @Nullable String defaultValue, String comment) {
        this(name, type, nullable, defaultValue, comment, "");
    }

    public static PhysicalColumn of(String name, String type, boolean nullable) {
        return new PhysicalColumn(name, type, nullable, null, "");
    }

    public PhysicalColumn withDefault(@Nullable String other) {
        return new PhysicalColumn(name, type, nullable, other, comment, check);
    }

    public PhysicalColumn withCheck(String other) {
        return new PhysicalColumn(name, type, nullable, defaultValue, comment, other);
    }
}
