package dev.datamart.converge;

import dev.datamart.model.Entity;
import dev.datamart.model.Requests;
import dev.datamart.model.ViewUse;
import java.util.List;
import java.util.Map;

/** One pass over one entity, with all that it is told from outside. */
public record Job(
        Entity entity, Requests requests, Memory memory, Sources sources, List<ViewUse> views, Mandate mandate) {
    public Job {
        views = List.copyOf(views);
    }

    /** For a command: no election concerns it, and it knows of no materialized view. */
    public Job(Entity entity, Requests requests, Memory memory, Sources sources) {
        this(entity, requests, memory, sources, List.of(), Mandate.unelected());
    }
    /** For the rest of a pass in which a rebuild has begun: the request is used up, and so is the memory of later commits. */
    Job rebuilt() {
        return new Job(
                entity,
                new Requests(requests.approvedPlans(), requests.takeOver(), null),
                new Memory(memory.tables(), Map.of()),
                sources,
                views,
                mandate);
    }
}
