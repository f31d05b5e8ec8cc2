package dev.datamart.model;

/** The resource that declares an entity. */
public record EntityId(EntityKind kind, String namespace, String name) {
    @Override
    public String toString() {
        return kind.label() + " " + namespace + "/" + name;
    }
}
