package dev.datamart.model.type;

import dev.datamart.model.type.LogicalType.Kind;

/**
 * A type that a server's catalog has.
 *
 * @param name as that catalog spells the type of a column
 * @param plainest the logical type that suits it best; VARCHAR where no other does
 * @param identifies whether two of its values are equal exactly when they travel alike, as keys must be
 */
public record NativeType(String name, LogicalType plainest, boolean identifies) {
    /** Whether a column of this type can be declared with the logical one. Any can as text. */
    public boolean carries(LogicalType declared) {
        if (declared.kind() == Kind.VARCHAR) {
            return true;
        }
        LogicalType own = plainest.element();
        LogicalType other = declared.element();
        return declared.array() == plainest.array()
                && (other.kind() == own.kind()
                        || other.kind() == Kind.VARCHAR
                        || (own.isInteger() && (other.isInteger() || other.kind() == Kind.DECIMAL))
                        || (own.isTimestamp() && other.isTimestamp()));
    }
}
