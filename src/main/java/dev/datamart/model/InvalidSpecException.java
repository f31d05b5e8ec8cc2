package dev.datamart.model;

/** A spec that cannot be carried out as written. The message names the field and the fix. */
public final class InvalidSpecException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String field;

    /** Takes the field's path, such as {@code spec.columns[2].type}. */
    public InvalidSpecException(String field, String problem) {
        super(field + ": " + problem);
        this.field = field;
    }

    public String field() {
        return field;
    }
}
