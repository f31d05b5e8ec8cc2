package dev.datamart.engine.contract;

import dev.datamart.plan.Hazard;
import dev.datamart.testing.Spec;
import java.util.List;
import java.util.Set;

/** One edit of a filled table: the spec and rows before, and what must come of it. */
public record SchemaCase(
        String name,
        Spec before,
        List<List<String>> rows,
        Spec after,
        List<List<String>> rowsAfter,
        Expected expected) {

    /** Either the hazards of the plan, or words of the reason for which it is refused. */
    public record Expected(Set<Hazard.Kind> hazards, String refusal) {
        public static Expected hazards(Hazard.Kind... hazards) {
            return new Expected(Set.of(hazards), "");
        }

        public static Expected refused(String words) {
            return new Expected(Set.of(), words);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
